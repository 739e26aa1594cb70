package tempograph.events;

/**
 * One of the next events of a sequence.
 *
 * @param step 1 for the next event
 * @param type its likeliest type; empty if no simulated future has this many events
 * @param probability of that type
 * @param time when it occurs, whatever its type
 */
public record StepPrediction(
    String sequence, int step, String type, double probability, Prediction.When time) {}
