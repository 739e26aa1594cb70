package tempograph.events.model;

import java.util.Arrays;
import java.util.List;
import tempograph.compute.Device;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.math.ArrayMath;

/** The log-likelihood that follows from a model's hazards. */
public final class Likelihood {
  private Likelihood() {}

  /** {@link InferenceSession#computeLogLikelihood}, for a session without a likelihood kernel. */
  public static double computeFromTrace(
      InferenceSession runner, int typeCount, List<EventSequence> sequences) {
    double[] sums = new double[sequences.size()];
    runner.traceHazards(
        sequences,
        (index, step, hazards) -> {
          EventSequence sequence = sequences.get(index);
          double gap = sequence.gap(step);
          if (gap > 0) {
            double[] byType = new double[typeCount];
            hazards.computeCumulativeHazards(gap, byType);
            double term = -ArrayMath.sum(byType);
            if (step < sequence.getEventCount()) {
              hazards.computeLogRates(gap, byType);
              term += byType[sequence.getNextType(step)];
            }
            sums[index] += sequence.weight() * term;
          }
        });
    return Arrays.stream(sums).sum();
  }

  /** The NLL per event, or the total NLL if there is no event. */
  public static double computeNll(InferenceSession runner, List<EventSequence> sequences) {
    return -runner.computeLogLikelihood(sequences)
        / Math.max(1, sequences.stream().mapToDouble(EventSequence::getScoredEventCount).sum());
  }

  /** Opens a session on {@code device}, and computes the NLL per event. */
  public static double computeNll(
      PointProcess process, Device device, List<EventSequence> sequences) {
    try (InferenceSession runner = process.openSession(device)) {
      return computeNll(runner, sequences);
    }
  }
}
