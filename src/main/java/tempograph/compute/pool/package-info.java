/** Internal: workers and sharded values, in one process or on a cluster. */
package tempograph.compute.pool;
