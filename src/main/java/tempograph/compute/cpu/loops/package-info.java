/**
 * Internal: the innermost loops, in scalar and Vector API forms. The JIT flags name this package.
 */
package tempograph.compute.cpu.loops;
