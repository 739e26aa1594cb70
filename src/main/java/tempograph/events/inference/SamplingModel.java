package tempograph.events.inference;

import java.util.SplittableRandom;
import tempograph.compute.kernel.inference.EventSampler;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.data.MarkEncoderSet;
import tempograph.events.model.InferenceSession;
import tempograph.events.model.ModelComponents;

/**
 * A model with what prediction and simulation need to know of its training log.
 *
 * @param meanEventCount the mean number of events per window of the training log
 */
public record SamplingModel(ModelComponents fitted, double meanEventCount) {
  /** The sampled {@code time} is random, so it seeds the marks of its event. */
  MarkEncoderSet.Drawn drawMarks(int type, double time) {
    return fitted.preprocessing().marks().draw(type, Double.doubleToLongBits(time));
  }

  /** The history of a new sequence. An unbounded sequence begins with a given event. */
  public EventSequence createInitialHistory(long key) {
    if (!fitted.getWindowPeriod().isUnbounded()) {
      return ForecastOrigin.WINDOW_START.history();
    }
    // The model never scores a first event, so it takes the type from the types' frequencies.
    double[] rates = fitted.poisson().rates().stream().mapToDouble(Double::doubleValue).toArray();
    int type = EventSampler.selectType(rates, new SplittableRandom(~key).nextDouble());
    return new EventSequence(new double[0], new int[0], 0, type, 1);
  }

  public Sampler createSampler(InferenceSession runner) {
    return new Sampler(
        runner,
        fitted.types().size(),
        fitted.getWindowPeriod(),
        (type, time) -> drawMarks(type, time).features(),
        meanEventCount);
  }
}
