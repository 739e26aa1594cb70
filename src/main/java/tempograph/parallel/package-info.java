/** Internal: parallel loops on the threads of one process. */
package tempograph.parallel;
