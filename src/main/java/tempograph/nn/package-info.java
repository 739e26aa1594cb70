/** Internal: parameters in one flat buffer, and layers with their gradients. */
package tempograph.nn;
