/** Internal: the kernel interfaces for hazards, quadrature, ablation and sampling. */
package tempograph.compute.kernel.inference;
