/** Internal: launches the kernels for hazards, ablation and sampling. */
package tempograph.compute.cuda.inference;
