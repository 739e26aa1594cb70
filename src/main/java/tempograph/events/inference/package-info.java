/** Internal: next-event distributions, horizon forecasts and simulation. */
package tempograph.events.inference;
