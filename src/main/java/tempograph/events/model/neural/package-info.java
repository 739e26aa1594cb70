/** Internal: what all networks share: the decoder, replicas, batching and sampling. */
package tempograph.events.model.neural;
