/** Internal: the homogeneous Poisson process. */
package tempograph.events.model.poisson;
