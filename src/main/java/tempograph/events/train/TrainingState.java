package tempograph.events.train;

import java.util.List;
import java.util.Map;

/**
 * The state from which a run resumes. Batches, noise and learning rates follow from the seed and
 * the step count.
 *
 * @param seconds spent on the steps of the current epoch
 * @param optimiserState the weights and then the optimiser's other rows, each flat
 * @param emaWeights the weights' EMA, flat; empty before the first epoch ends
 * @param bestWeights the weights of the best epoch by name; none before there is one
 */
@SuppressWarnings("ArrayRecordComponent") // Shared, and never modified.
public record TrainingState(
    long stepCount,
    double seconds,
    List<EpochMetrics> epochs,
    List<float[]> optimiserState,
    float[] emaWeights,
    Map<String, float[]> bestWeights) {}
