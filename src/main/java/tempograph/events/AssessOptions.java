package tempograph.events;

import java.util.List;
import java.util.Set;

/**
 * What an {@link Assessment} covers. Start from {@link #DEFAULT}.
 *
 * @param wholeLog whether to score the events that the model was trained on too
 */
public record AssessOptions(Set<Metric> metrics, boolean wholeLog) {
  /** Every metric, on held-out events only. */
  public static final AssessOptions DEFAULT = new AssessOptions(Set.of(Metric.values()), false);

  public AssessOptions {
    metrics = Set.copyOf(metrics);
  }

  public AssessOptions withMetrics(Metric... chosen) {
    return new AssessOptions(Set.copyOf(List.of(chosen)), wholeLog);
  }

  public AssessOptions withWholeLog(boolean whole) {
    return new AssessOptions(metrics, whole);
  }
}
