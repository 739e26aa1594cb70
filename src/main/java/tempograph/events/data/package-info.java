/** Internal: timestamps, dequantization, windows, marks and splits of an event log. */
package tempograph.events.data;
