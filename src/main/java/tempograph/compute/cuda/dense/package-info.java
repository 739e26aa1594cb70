/** Internal: launches the matrix kernels. */
package tempograph.compute.cuda.dense;
