/** Internal: event logs that are sharded over a cluster. */
package tempograph.events.distributed;
