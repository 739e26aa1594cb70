/** Internal: the model file. */
package tempograph.events.persist;
