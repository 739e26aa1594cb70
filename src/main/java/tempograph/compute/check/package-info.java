/** Internal: cases that compare any backend with plain loops. */
package tempograph.compute.check;
