/** Internal: the metrics of a model on a log. */
package tempograph.events.evaluate;
