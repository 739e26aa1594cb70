/** Internal: the double-precision kernel interfaces of the series model. */
package tempograph.compute.kernel.variational;
