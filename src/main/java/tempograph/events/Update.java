package tempograph.events;

import java.util.List;

/**
 * The outcome of {@link EventModel#update}. Both scores are of the same events: the latest fifth of
 * the new ones, which {@code model} learned from only afterwards.
 *
 * @param events how many events of the log were new
 * @param newTypes the types that the earlier model lacked. {@code before} has them untrained
 */
public record Update(
    EventModel model, long events, List<String> newTypes, Evaluation before, Evaluation after) {}
