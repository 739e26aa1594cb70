package tempograph.events.train;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import tempograph.compute.Device;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Progress;
import tempograph.events.TrainOptions;
import tempograph.events.model.FitResult;
import tempograph.events.model.neural.Architecture;
import tempograph.events.model.neural.NetworkWeights;
import tempograph.events.model.neural.SequenceChunker;
import tempograph.nn.BasisUpdater;
import tempograph.nn.RotationLayout;

/**
 * Runs the epochs of a {@link TrainingSchedule}. It validates, and selects the best of, an
 * exponential moving average (EMA) of the weights over the epochs, which is less noisy than the
 * weights.
 */
public final class Trainer {
  private final TrainingLoop loop;
  private final TrainingSchedule schedule;
  private final Progress progress;
  private final Checkpointer checkpointer;
  private final List<EpochMetrics> epochs = new ArrayList<>();
  private Map<String, float[]> bestWeights = Map.of();
  private float[] emaWeights = {};
  private long stepCount;
  private double seconds;

  private Trainer(TrainingLoop loop, Progress progress, Checkpointer checkpointer) {
    this.loop = loop;
    this.progress = progress;
    this.checkpointer = checkpointer;
    schedule = loop.getSchedule();
  }

  /**
   * Trains on one device.
   *
   * @throws CancellationException if the thread is interrupted, after {@code checkpointer} has
   *     received the state
   */
  public static FitResult<NetworkWeights> fit(
      Device device,
      NetworkWeights initial,
      TrainOptions options,
      TrainingPhase phase,
      List<EventSequence> training,
      List<EventSequence> validation,
      Progress progress,
      Checkpointer checkpointer) {
    List<EventSequence> chunks = SequenceChunker.splitAll(training, initial.architecture());
    var batches =
        new BatchSampler(
            chunks, initial.architecture().constants().window(), options.batch(), options.seed());
    TrainingSchedule schedule =
        TrainingSchedule.of(
            options.withHidden(initial.architecture().hiddenSize()),
            phase,
            batches.getBatchCount(),
            batches.countEvents());
    try (TrainingLoop loop =
        new SingleProcessTrainingLoop(device, initial, schedule, batches, validation)) {
      return new Trainer(loop, progress, checkpointer).run(initial.architecture());
    }
  }

  /** Trains on a cluster, in rounds of local steps after which the weights are averaged. */
  public static FitResult<NetworkWeights> fit(
      DistributedTrainingConfig config,
      NetworkWeights initial,
      TrainOptions options,
      TrainingPhase phase,
      Progress progress,
      Checkpointer checkpointer) {
    try (TrainingLoop loop =
        new LocalSgdTrainingLoop(
            config, initial, options.withHidden(initial.architecture().hiddenSize()), phase)) {
      return new Trainer(loop, progress, checkpointer).run(initial.architecture());
    }
  }

  private FitResult<NetworkWeights> run(Architecture architecture) {
    checkpointer.getResumedState().ifPresent(this::restoreState);
    checkpointer.recordState(captureState());
    RotationLayout layout = architecture.createRotationLayout();
    while (!schedule.shouldStop(epochs.size(), findBestEpoch())) {
      trainEpoch(layout);
      validateEpoch();
    }
    if (bestWeights.isEmpty()) {
      throw new IllegalStateException("No epoch gave a finite validation score");
    }
    return new FitResult<>(
        new NetworkWeights(architecture, bestWeights),
        epochs.stream().map(EpochMetrics::validationNll).toList(),
        epochs.get(findBestEpoch() - 1).validationNll(),
        epochs.size()
            * loop.getEventCount()
            / epochs.stream().mapToDouble(EpochMetrics::seconds).sum());
  }

  /** Runs the remaining steps of the current epoch. */
  private void trainEpoch(RotationLayout layout) {
    long end = (epochs.size() + 1L) * schedule.stepsPerEpoch();
    while (stepCount < end) {
      long startNanos = System.nanoTime();
      long previousStepCount = stepCount;
      stepCount = loop.runSteps(stepCount);
      if (TrainingSchedule.isBasisUpdateDue(previousStepCount, stepCount)) {
        loop.writeState(BasisUpdater.updateBases(layout, loop.readState()));
      }
      boolean interrupted = Thread.currentThread().isInterrupted();
      List<float[]> optimiserState =
          stepCount == end || interrupted || checkpointer.isStateDue() ? loop.readState() : null;
      seconds += 1e-9 * (System.nanoTime() - startNanos);
      if (optimiserState != null) {
        checkpointer.recordState(captureState(optimiserState));
      }
      if (interrupted) {
        throw new CancellationException("Training was interrupted");
      }
      progress.step(stepCount, schedule.getMaxStepCount());
    }
  }

  private void validateEpoch() {
    List<float[]> currentState = loop.readState();
    List<float[]> averaged = new ArrayList<>(currentState);
    emaWeights =
        updateEma(emaWeights, currentState.getFirst(), schedule.getEmaDecay(epochs.size() + 1));
    averaged.set(0, emaWeights);
    loop.writeState(averaged);
    boolean validates = schedule.phase() != TrainingPhase.REFIT;
    double nll = validates ? loop.computeValidationNll() : 0;
    boolean better =
        Double.isFinite(nll)
            && (!validates
                || bestWeights.isEmpty()
                || nll < epochs.get(findBestEpoch() - 1).validationNll());
    if (better) {
      bestWeights = loop.readWeights().weights();
    }
    loop.writeState(currentState);
    double rate = schedule.createAdamStep(stepCount - schedule.stepsPerEpoch()).rate();
    double eventsPerSecond = loop.getEventCount() / seconds;
    epochs.add(
        new EpochMetrics(
            epochs.size() + 1,
            schedule.maxEpochCount(),
            stepCount,
            nll,
            better,
            rate,
            seconds,
            eventsPerSecond));
    seconds = 0;
    checkpointer.recordState(captureState());
    checkpointer.recordEpoch(epochs.getLast());
    if (validates) {
      progress.epoch(epochs.size(), schedule.maxEpochCount(), nll);
    }
  }

  private static float[] updateEma(float[] earlier, float[] latest, double decay) {
    float[] mixed = latest.clone();
    for (int i = 0; i < earlier.length; i++) {
      mixed[i] += (float) (decay * (earlier[i] - latest[i]));
    }
    return mixed;
  }

  /** The 1-based number of the best epoch, or 0 while no validation NLL has been finite. */
  private int findBestEpoch() {
    return epochs.stream()
        .filter(EpochMetrics::best)
        .mapToInt(EpochMetrics::number)
        .max()
        .orElse(0);
  }

  private TrainingState captureState() {
    return captureState(loop.readState());
  }

  private TrainingState captureState(List<float[]> optimiserState) {
    return new TrainingState(
        stepCount, seconds, List.copyOf(epochs), optimiserState, emaWeights, bestWeights);
  }

  private void restoreState(TrainingState state) {
    stepCount = state.stepCount();
    seconds = state.seconds();
    epochs.addAll(state.epochs());
    emaWeights = state.emaWeights();
    bestWeights = state.bestWeights();
    loop.writeState(state.optimiserState());
  }
}
