/** Internal: VAETPP, the network with a state per type and a latent graph between the types. */
package tempograph.events.model.vaetpp;
