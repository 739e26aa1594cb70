package tempograph.events.data;

import org.jspecify.annotations.Nullable;

/**
 * The location of a sequence in its log, with which {@link TimestampConverter} formats its times.
 *
 * @param name its value in the sequence column; null if the log has no such column
 * @param window the window index; 0 for EasyTPP
 * @param start its start, in local epoch seconds or in the log's numeric unit
 */
public record WindowLocation(@Nullable String name, long window, double start) {}
