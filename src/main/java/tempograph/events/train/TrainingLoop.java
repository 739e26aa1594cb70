package tempograph.events.train;

import java.util.List;
import tempograph.events.model.neural.NetworkWeights;

/** Runs the optimiser steps of a run: on one device, or on the workers of a cluster. */
interface TrainingLoop extends AutoCloseable {
  TrainingSchedule getSchedule();

  /** The scored events of an epoch. */
  double getEventCount();

  /**
   * Runs one or more steps of the current epoch, and returns the new value of {@code
   * completedSteps}.
   */
  long runSteps(long completedSteps);

  double computeValidationNll();

  /** The weights that {@link #computeValidationNll} scored. */
  NetworkWeights readWeights();

  /** See {@link TrainingState#optimiserState}. */
  List<float[]> readState();

  void writeState(List<float[]> state);

  @Override
  void close();
}
