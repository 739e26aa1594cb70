package tempograph.events.model;

import java.util.List;
import tempograph.compute.Device;
import tempograph.compute.kernel.sequence.EventSequence;

/**
 * A {@link PointProcess} whose parameters are its graph. A pair that is not listed has no edge. A
 * pair has either one edge for the whole window, or at most one for each interval. Edges from a
 * type to itself are ignored, and the order is arbitrary.
 */
public interface SparseGraphSource {
  /** The interval index of an edge that is the same in all intervals. */
  int WHOLE_WINDOW = -1;

  /** The edges as fitted and tested on the training log. This must be cheap. */
  List<Edge> listEdges();

  /** Estimates and tests the edges on all windows of another log, in order of group and time. */
  List<Edge> estimateEdges(List<EventSequence> sequences, Device device);

  /**
   * What the events of {@code source} do to {@code target}.
   *
   * @param interval the index of the interval of the source's event, or {@link #WHOLE_WINDOW}
   * @param sourceFraction the fraction of the source's events that are in the interval
   * @param strength the expected number of direct offspring of one such event
   * @param evidence the log-likelihood that is lost without the edge, per such event; NaN if
   *     unknown
   * @param pValue NaN if the edge was not tested
   */
  record Edge(
      int source,
      int target,
      int interval,
      double sourceFraction,
      double strength,
      DelayDistribution delays,
      double evidence,
      double pValue,
      boolean significant) {}
}
