/**
 * The event model's API. Read an {@link tempograph.events.EventLog}, and give it to {@link
 * tempograph.events.EventModel#train}. Faults in files and options are {@link
 * tempograph.io.InputException}s. Subpackages are internal.
 */
package tempograph.events;
