/** Internal: the CPU backend. */
package tempograph.compute.cpu;
