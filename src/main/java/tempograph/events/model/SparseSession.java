package tempograph.events.model;

import java.util.List;
import tempograph.compute.kernel.sequence.EventSequence;

/** A session that can score a sequence at a cost per event that does not grow with the types. */
public interface SparseSession extends InferenceSession {
  /**
   * Both arrays start at the first scored step.
   *
   * @param cumulativeHazards by step, summed over the types
   * @param logRates by event, of its own type
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record StepScores(double[] cumulativeHazards, double[] logRates) {}

  /** The scores of each sequence, regardless of its weight. */
  List<StepScores> scoreSteps(List<EventSequence> sequences);

  /**
   * The cumulative hazards over all scored steps, by equal part of the window and then by type.
   * Unless {@code period} carries history, the last part has no end.
   */
  double[][] computeExpectedCounts(
      List<EventSequence> sequences, WindowPeriod period, int partCount);
}
