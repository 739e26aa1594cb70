/** Internal: matrices, linear layers and their kernels. */
package tempograph.compute.kernel.dense;
