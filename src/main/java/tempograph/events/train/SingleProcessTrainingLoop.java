package tempograph.events.train;

import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import tempograph.compute.Device;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.Likelihood;
import tempograph.events.model.neural.BatchItem;
import tempograph.events.model.neural.NetworkRunner;
import tempograph.events.model.neural.NetworkWeights;

/** Trains on sequences in this process. */
final class SingleProcessTrainingLoop implements TrainingLoop {
  private final NetworkRunner runner;
  private final TrainingSchedule schedule;
  private final BatchSampler batches;
  private final List<EventSequence> validation;
  private Iterator<List<BatchItem>> remainingBatches = Collections.emptyIterator();

  SingleProcessTrainingLoop(
      Device device,
      NetworkWeights initial,
      TrainingSchedule schedule,
      BatchSampler batches,
      List<EventSequence> validation) {
    runner = initial.openSession(device);
    this.schedule = schedule;
    this.batches = batches;
    this.validation = validation;
  }

  @Override
  public TrainingSchedule getSchedule() {
    return schedule;
  }

  @Override
  public double getEventCount() {
    return schedule.eventCount();
  }

  @Override
  public long runSteps(long completedSteps) {
    int batch = (int) (completedSteps % schedule.stepsPerEpoch());
    // A cluster's worker may have a batch fewer than the others.
    if (batch < batches.getBatchCount()) {
      if (!remainingBatches.hasNext()) {
        remainingBatches = batches.sampleEpoch(schedule.getEpochIndex(completedSteps), batch);
      }
      runner
          .getReplicas()
          .runTrainingStep(
              remainingBatches.next(),
              schedule.createAdamStep(completedSteps),
              schedule.getSparsity(completedSteps));
    }
    return completedSteps + 1;
  }

  @Override
  public double computeValidationNll() {
    return Likelihood.computeNll(runner, validation);
  }

  @Override
  public NetworkWeights readWeights() {
    return runner.getReplicas().readWeights();
  }

  @Override
  public List<float[]> readState() {
    return runner.getReplicas().readState();
  }

  @Override
  public void writeState(List<float[]> state) {
    runner.getReplicas().writeState(state);
  }

  @Override
  public void close() {
    runner.close();
  }
}
