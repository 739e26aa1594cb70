package tempograph.events.evaluate;

import java.util.List;
import java.util.stream.IntStream;
import tempograph.compute.Device;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Assessment.TypeScore;
import tempograph.events.model.ModelComponents;
import tempograph.events.model.SequenceSubsampler;
import tempograph.events.model.neural.NetworkWeights;

/**
 * Calibrates expected counts. A type's summed cumulative hazard is its expected count only if the
 * model has the shape of its waits right. A strictly periodic type comes at the median of a wider
 * mixture, where the cumulative hazard is log 2, though simulation gives the right count.
 */
public final class CountCalibrator {
  public static final long MAX_EVENT_COUNT = 20_000;

  /** A smaller difference, in standard deviations, is left uncorrected. */
  private static final double MIN_DEVIATIONS = 4;

  private CountCalibrator() {}

  /** Only a network needs it: the other models' estimators match the counts by construction. */
  public static ModelComponents calibrateCounts(
      ModelComponents fitted, List<EventSequence> training, Device device) {
    if (!(fitted.process() instanceof NetworkWeights)) {
      return fitted;
    }
    MetricAccumulator scores =
        Evaluator.accumulateLikelihood(
            fitted,
            SequenceSubsampler.sampleSequences(
                training, MAX_EVENT_COUNT, fitted.preprocessing().seed()),
            device);
    return fitted.withCountScales(
        IntStream.range(0, fitted.types().size())
            .mapToObj(type ->
                computeScale(scores.getTypeScore(type, "", 1, 1), fitted.countScales().get(type)))
            .toList());
  }

  /** A scale other than 1 is measured again whenever there are enough events. */
  private static double computeScale(TypeScore score, double current) {
    double observed = (double) score.events();
    boolean deviates = Math.abs(observed - score.expected()) > MIN_DEVIATIONS * Math.sqrt(observed);
    return observed > MIN_DEVIATIONS * MIN_DEVIATIONS && (deviates || current != 1)
        ? observed / score.expected()
        : current;
  }
}
