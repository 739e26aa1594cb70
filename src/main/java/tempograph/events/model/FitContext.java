package tempograph.events.model;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.data.WindowedLog;
import tempograph.events.model.neural.NetworkWeights;

/**
 * The inputs of {@link ModelDefinition#fit}, in one process or on a cluster.
 *
 * @param training the training split, or on a cluster a sample of it
 * @param workers runs an estimator on the whole training split
 * @param isFinal false if the fit is only scored, and a fit on more windows replaces it
 * @param countSummary weighted sequences with the per-type event counts and the observed time of
 *     the whole training split
 * @param networkTrainer trains a network from its initial weights on the whole training split
 * @param validationNll computes a model's NLL per event on the validation split
 */
public record FitContext(
    ModelSpec spec,
    List<EventSequence> training,
    TrainingWorkers workers,
    boolean isFinal,
    List<EventSequence> countSummary,
    Function<NetworkWeights, FitResult<NetworkWeights>> networkTrainer,
    ToDoubleFunction<PointProcess> validationNll,
    Consumer<String> notices) {

  public long countTrainingEvents() {
    return WindowedLog.countEvents(training);
  }

  /** Times {@code estimator}, and validates its result. For a model without epochs. */
  public FitResult<PointProcess> runEstimator(Supplier<PointProcess> estimator) {
    long startNanos = System.nanoTime();
    PointProcess process = estimator.get();
    double eventCount = countSummary.stream().mapToDouble(EventSequence::getScoredEventCount).sum();
    double eventsPerSecond = eventCount * 1e9 / (System.nanoTime() - startNanos);
    return new FitResult<>(
        process, List.of(), validationNll.applyAsDouble(process), eventsPerSecond);
  }
}
