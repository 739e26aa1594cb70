package tempograph.events;

import java.util.List;

/**
 * How a model was made, and from what.
 *
 * @param options with the window and intervals that were used
 * @param fingerprint of the training log: the same for any file that holds the same events
 * @param sequences the windows of all three parts, empty ones included
 * @param events the scored events and, with one window per sequence name, the first events too
 * @param epochs how many ran
 * @param curve the validation NLL after each; empty in a model file of version 1
 * @param updates how often the model was updated. {@code sequences} and {@code events} include all
 *     updates, and the epochs and scores are those of the last
 */
public record Provenance(
    ReadOptions reading,
    TrainOptions options,
    long fingerprint,
    long sequences,
    long events,
    int epochs,
    List<Double> curve,
    double validationNll,
    Evaluation test,
    int updates) {}
