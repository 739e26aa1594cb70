/** The transformer Hawkes process, a baseline. */
package tempograph.events.model.transformer;
