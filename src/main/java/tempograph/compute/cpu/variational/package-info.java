/** Internal: the series model's kernels on the CPU. */
package tempograph.compute.cpu.variational;
