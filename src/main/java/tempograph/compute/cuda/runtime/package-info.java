/** Internal: the driver, device memory, kernel launches and CUDA graphs. */
package tempograph.compute.cuda.runtime;
