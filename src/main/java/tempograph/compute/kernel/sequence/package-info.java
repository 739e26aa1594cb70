/** Internal: event sequences, and their packed layout on a backend. */
package tempograph.compute.kernel.sequence;
