/** Internal: the training loop and its schedule. */
package tempograph.events.train;
