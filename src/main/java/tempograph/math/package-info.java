/** Internal: scalar functions, small dense algebra and the counter-based random generator. */
package tempograph.math;
