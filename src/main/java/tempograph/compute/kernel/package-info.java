/** Internal: the backend boundary, and the kernel interfaces of a training step. */
package tempograph.compute.kernel;
