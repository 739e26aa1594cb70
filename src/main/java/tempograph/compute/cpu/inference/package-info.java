/** Internal: hazards, ablation and sampling on the CPU. */
package tempograph.compute.cpu.inference;
