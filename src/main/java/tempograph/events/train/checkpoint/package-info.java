/** Internal: the checkpoint and metrics files of a training run. */
package tempograph.events.train.checkpoint;
