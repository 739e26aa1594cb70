/** Internal: reads an event log into columns. */
package tempograph.events.data.read;
