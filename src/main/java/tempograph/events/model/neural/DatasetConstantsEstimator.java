package tempograph.events.model.neural;

import java.util.Arrays;
import java.util.List;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;

/** Measures the constants of a data set. */
public final class DatasetConstantsEstimator {
  private DatasetConstantsEstimator() {}

  /**
   * Estimates the moments of the log waits between events of one type. The first wait starts at the
   * origin.
   */
  public static DatasetConstants estimateConstants(
      List<EventSequence> training, int typeCount, double window, int intervalCount) {
    double count = 0;
    double mean = 0;
    double squares = 0;
    double[] latest = new double[typeCount];
    for (EventSequence sequence : training) {
      Arrays.fill(latest, sequence.origin());
      for (int event = 0; event < sequence.getEventCount(); event++) {
        int type = sequence.types()[event];
        double logWait = Math.log(sequence.times()[event] - latest[type]);
        latest[type] = sequence.times()[event];
        if (event < sequence.contextCount()) {
          continue;
        }
        count += sequence.weight();
        double deviation = logWait - mean;
        mean += sequence.weight() * deviation / count;
        squares += sequence.weight() * deviation * (logWait - mean);
      }
    }
    // Constant waits have no standard deviation to divide by.
    double standardDeviation = Math.sqrt(squares / count);
    return new DatasetConstants(
        typeCount, window, intervalCount, mean, standardDeviation > 1e-3 ? standardDeviation : 1);
  }

  /** The root mean square of the waits between events of any type. */
  static double estimateWaitUnit(List<EventSequence> training) {
    double squares = 0;
    double count = 0;
    for (EventSequence sequence : training) {
      for (int step = sequence.contextCount(); step < sequence.getEventCount(); step++) {
        squares += sequence.gap(step) * sequence.gap(step);
      }
      count += sequence.countScoredEvents();
    }
    return Math.sqrt(squares / count);
  }
}
