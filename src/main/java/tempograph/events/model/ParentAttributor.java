package tempograph.events.model;

import java.util.List;
import tempograph.compute.Device;
import tempograph.compute.kernel.sequence.EventSequence;

/** A {@link PointProcess} that attributes each event's hazard to earlier events. */
public interface ParentAttributor {
  /** The parent index of an event whose background has the largest share of its hazard. */
  int NO_PARENT = -1;

  /** The parent index that denotes the event of {@link EventSequence#initialType}. */
  int INITIAL_EVENT = -2;

  /**
   * Calls {@code sink} once for each scored event. Calls may come from several threads; those for
   * one sequence are sequential.
   *
   * @param sequences all non-empty windows of a log, in order of group and time
   */
  void attributeEvents(List<EventSequence> sequences, Device device, Sink sink);

  interface Sink {
    /**
     * Receives the parent of one event.
     *
     * @param event an index in {@link EventSequence#times}
     * @param parent the index there of the earlier event with the largest share of the hazard,
     *     which may be context; or {@link #NO_PARENT} or {@link #INITIAL_EVENT}
     * @param share that event's share, or the background's for {@link #NO_PARENT}
     */
    void acceptParent(int sequence, int event, int parent, double share);
  }
}
