package tempograph.events.model.recurrent;

import java.util.function.Function;
import tempograph.compute.kernel.inference.HistoryTable;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;
import tempograph.compute.kernel.sequence.SequenceBatch;
import tempograph.events.model.Hazards;
import tempograph.events.model.neural.Activations;

/** A recurrent baseline's family of wait distributions, on one backend. */
public interface WaitDistribution {
  /** Uploads any further inputs of {@link #computeGradient}. */
  default void loadInputs(PackedSequenceLayout packing, Activations pass) {}

  /**
   * Replaces the distribution parameters in {@code pass} with the gradient of the waiting time's
   * NLL.
   */
  void computeGradient(SequenceBatch batch, Activations pass);

  /**
   * Maps distribution parameters to the hazard of any event, at index 0, for the current weights.
   */
  Function<float[], Hazards> createDecoder();

  /** Whether a backend's {@link HistoryTable} can sample from this family. */
  default boolean hasSamplingKernel() {
    return true;
  }
}
