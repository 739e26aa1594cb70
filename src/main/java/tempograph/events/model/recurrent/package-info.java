/** Internal: the recurrent baselines, which have one state for the whole sequence. */
package tempograph.events.model.recurrent;
