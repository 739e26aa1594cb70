package tempograph.compute.kernel.inference;

import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.math.ArrayMath;
import tempograph.math.CounterRng;

/** Samples the events of one history by inverse transform. It is not thread-safe. */
public final class EventSampler {
  private final SamplingRule rule;
  private final CumulativeHazardInverter inverter;
  private final double[] weights;
  private long eventCount;
  private double time;
  private double probability = 1;

  public EventSampler(SamplingRule rule, int typeCount) {
    this.rule = rule;
    inverter = new CumulativeHazardInverter(typeCount);
    weights = new double[typeCount];
  }

  /** The time from which the wait after a step at {@code stepStart} is counted. */
  public double getOrigin(double stepStart) {
    return Math.max(stepStart, rule.from());
  }

  /** The time of the latest sample. */
  public double getTime() {
    return time;
  }

  /** The probability of {@link SamplingRule#nonEmpty}, or 1 without that condition. */
  public double getProbability() {
    return probability;
  }

  /**
   * Samples the next event, and returns its type or {@link EventSequence#NO_EVENT}.
   *
   * @param hazards whose waits count from {@code origin}
   */
  public int sampleEvent(HazardFunction hazards, double origin) {
    if (origin >= rule.until()) {
      return EventSequence.NO_EVENT;
    }
    double horizon = rule.maxWait() > 0 ? rule.maxWait() : rule.until() - origin;
    double uniform = Math.max(getUniform(2 * eventCount), Double.MIN_NORMAL);
    if (rule.nonEmpty() && eventCount == 0) {
      probability = -Math.expm1(-inverter.computeTotalHazard(hazards, horizon));
      uniform *= probability;
    }
    if (uniform == 0) {
      return EventSequence.NO_EVENT;
    }
    double wait = inverter.findWait(hazards, -Math.log1p(-uniform), horizon);
    if (wait > horizon) {
      return EventSequence.NO_EVENT;
    }
    hazards.computeLogRates(wait, weights);
    ArrayMath.applySoftmax(weights);
    time = Math.max(origin + wait, Math.nextUp(origin));
    return selectType(weights, getUniform(2 * eventCount++ + 1));
  }

  /** The type at quantile {@code uniform} of the distribution proportional to {@code weights}. */
  public static int selectType(double[] weights, double uniform) {
    double remainder = uniform * ArrayMath.sum(weights);
    for (int type = 0; type < weights.length; type++) {
      remainder -= weights[type];
      if (remainder < 0) {
        return type;
      }
    }
    return ArrayMath.findMaxIndex(weights);
  }

  private double getUniform(long counter) {
    return (double) (CounterRng.bits(rule.key(), counter) >>> 11) * 0x1p-53;
  }
}
