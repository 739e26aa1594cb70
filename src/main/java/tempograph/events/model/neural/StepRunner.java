package tempograph.events.model.neural;

import java.util.List;
import tempograph.compute.kernel.inference.HistoryTable;
import tempograph.compute.kernel.sequence.BatchStep;

/**
 * Runs a network one sampled event at a time. It keeps any state that a {@link HistoryTable} does
 * not.
 */
public interface StepRunner {
  default int getMaxHistoryCount() {
    return Integer.MAX_VALUE;
  }

  /** As {@link HistoryTable#startHistories}. */
  default void startHistories(List<HistoryTable.Start> starts, ForwardPass pass) {}

  /**
   * Computes the outputs of the last step of a batch, from that step's features and previous
   * states.
   *
   * @param histories the history of each sequence of the batch
   * @param times the time of each one's latest event
   */
  void runStep(int[] histories, double[] times, BatchStep step, Activations pass);
}
