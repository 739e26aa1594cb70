/** Internal: the multivariate Hawkes process. */
package tempograph.events.model.hawkes;
