/** Internal: the CUDA backend. */
package tempograph.compute.cuda;
