package tempograph.events.model.hawkes;

import java.util.List;
import tempograph.events.model.PriorData;

/**
 * What an earlier fit knows of one target. Its expected counts on {@code data} are the pseudocounts
 * of a new fit.
 *
 * @param rates the constant rate of each type in {@code data}
 */
record TargetPrior(
    int target,
    Background background,
    List<TriggerKernel> kernels,
    PriorData data,
    List<Double> rates) {
  static TargetPrior ofNone(int target) {
    return new TargetPrior(
        target, Background.ofConstantRate(0), List.of(), PriorData.NONE, List.of());
  }

  double getDuration() {
    return data.getDuration(target);
  }

  /** The number of events of {@code source} for which the target was observed. */
  double countSourceEvents(int source) {
    if (getDuration() == 0) {
      return 0;
    }
    return source == TriggerKernel.ANY_SOURCE
        ? data.duration()
            * rates.stream().limit(data.typeCount()).mapToDouble(Double::doubleValue).sum()
        : data.getDuration(source) * rates.get(source);
  }
}
