package tempograph.events.update;

import java.util.List;
import tempograph.compute.Device;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.data.WindowedLog;
import tempograph.events.model.Likelihood;
import tempograph.events.model.neural.NetworkWeights;

/**
 * Pulls weights that were trained on a few new events back towards those of all earlier events.
 *
 * @param fraction how much of the change is kept
 */
record WeightShrinkage(NetworkWeights previous, double fraction) {
  /**
   * Keeps the new events' share of the change, unless keeping more is clearly better on {@code
   * validation}, as it is when the process has changed.
   */
  static WeightShrinkage select(
      NetworkWeights previous,
      NetworkWeights trained,
      double newShare,
      List<EventSequence> validation,
      Device device) {
    // About two standard errors of the difference between two similar models' NLL.
    double minImprovement = 1 / Math.sqrt((double) WindowedLog.countEvents(validation));
    var best = new WeightShrinkage(previous, newShare);
    double bound = Likelihood.computeNll(best.apply(trained), device, validation) - minImprovement;
    for (double fraction : new double[] {(1 + newShare) / 2, 1}) {
      var candidate = new WeightShrinkage(previous, fraction);
      double nll = Likelihood.computeNll(candidate.apply(trained), device, validation);
      if (nll < bound) {
        best = candidate;
        bound = nll;
      }
    }
    return best;
  }

  NetworkWeights apply(NetworkWeights trained) {
    return previous.interpolate(trained, fraction);
  }
}
