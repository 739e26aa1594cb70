package tempograph.events.train;

import java.util.Optional;

/** Stores and restores the state of a training run. It is called on the training thread. */
public interface Checkpointer {
  Checkpointer NONE = new Checkpointer() {};

  /** The state to resume from. It must come from a run with the same data and options. */
  default Optional<TrainingState> getResumedState() {
    return Optional.empty();
  }

  /** Polled after each step, because reading the state blocks on the device. */
  default boolean isStateDue() {
    return false;
  }

  /** Called at the start, before and after each validation, and whenever {@link #isStateDue}. */
  default void recordState(TrainingState state) {}

  default void recordEpoch(EpochMetrics epoch) {}
}
