/**
 * Where a model runs. {@link tempograph.compute.Devices} opens a {@link tempograph.compute.Device},
 * to be handed to a model and then closed. Those two, {@link tempograph.compute.Precision}, {@link
 * tempograph.compute.Clocks} and the exceptions are the API. All else here is internal: the
 * boundary between the models and the backends.
 */
package tempograph.compute;
