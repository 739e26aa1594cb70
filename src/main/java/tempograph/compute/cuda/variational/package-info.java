/** Internal: launches the series model's kernels. */
package tempograph.compute.cuda.variational;
