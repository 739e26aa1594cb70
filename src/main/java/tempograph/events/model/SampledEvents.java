package tempograph.events.model;

import java.util.Arrays;
import tempograph.compute.kernel.inference.SamplingRule;
import tempograph.compute.kernel.sequence.EventSequence;

/** The events that were sampled after one history, in order of time. */
public final class SampledEvents {
  private double[] times = {};
  private int[] types = {};
  private int count;
  private double probability = 1;

  public void add(double time, int type) {
    if (count == times.length) {
      times = Arrays.copyOf(times, 2 * count + 8);
      types = Arrays.copyOf(types, times.length);
    }
    times[count] = time;
    types[count++] = type;
  }

  public int getCount() {
    return count;
  }

  public double getTime(int event) {
    return times[event];
  }

  public int getType(int event) {
    return types[event];
  }

  /** The first {@code eventCount} events, which must be at least one, with their marks. */
  public EventSequence toSequence(int eventCount, InferenceSession.MarkSource marks) {
    int markCount = marks.sampleMarks(types[0], times[0]).length;
    float[] features = new float[eventCount * markCount];
    for (int event = 0; markCount > 0 && event < eventCount; event++) {
      System.arraycopy(
          marks.sampleMarks(types[event], times[event]), 0, features, event * markCount, markCount);
    }
    return new EventSequence(
            Arrays.copyOf(times, eventCount),
            Arrays.copyOf(types, eventCount),
            times[eventCount - 1])
        .withMarks(features);
  }

  /** Removes the events after {@code time}. */
  public void truncate(double time) {
    while (count > 0 && times[count - 1] > time) {
      count--;
    }
  }

  /** The probability of the condition {@link SamplingRule#nonEmpty}, or 1 without it. */
  public double getProbability() {
    return probability;
  }

  public void setProbability(double newProbability) {
    probability = newProbability;
  }
}
