package tempograph.events.train;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import tempograph.compute.Clocks;
import tempograph.compute.Device;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.TrainOptions;
import tempograph.events.model.neural.Architecture;
import tempograph.events.model.neural.ArchitectureSelector;
import tempograph.events.model.neural.BatchItem;
import tempograph.events.model.neural.DataParallelModel;
import tempograph.events.model.neural.DatasetConstantsEstimator;
import tempograph.events.model.neural.NetworkWeights;
import tempograph.events.model.vaetpp.Vaetpp;
import tempograph.nn.AdamStep;

/** Times whole training steps, from the upload of raw times to the update, on random sequences. */
public record StepBenchmark(
    int typeCount,
    int sequenceLength,
    int batchSize,
    int intervalCount,
    int hiddenSize,
    int componentCount) {
  private static final int MIN_RUN_COUNT = 5;

  /** A timed run of steps lasts about this long, so that a GPU is timed with its queue full. */
  private static final long RUN_NANOS = 20_000_000;

  /** The median rate over {@code minDuration}, after {@code warmUp}. */
  public double measureEventsPerSecond(
      Device device, long seed, Duration warmUp, Duration duration) {
    SplittableRandom random = new SplittableRandom(seed);
    List<EventSequence> sequences =
        Stream.generate(() -> generateSequence(random)).limit(batchSize).toList();
    List<BatchItem> items =
        sequences.stream().map(sequence -> new BatchItem(sequence, random.nextLong())).toList();
    Architecture architecture =
        Vaetpp.createArchitecture(
            DatasetConstantsEstimator.estimateConstants(sequences, typeCount, 1, intervalCount),
            hiddenSize,
            componentCount,
            Clocks.HEARD);
    try (DataParallelModel replicas =
        new DataParallelModel(device, NetworkWeights.initialize(architecture, seed))) {
      StepTimer steps = new StepTimer(replicas, items, 1.0 / batchSize / sequenceLength);
      double warmNanos = steps.measureMedianNanos(1, 2, warmUp);
      int stepsPerRun = (int) Math.ceil(RUN_NANOS / warmNanos);
      return 1e9
          * batchSize
          * sequenceLength
          / steps.measureMedianNanos(stepsPerRun, MIN_RUN_COUNT, duration);
    }
  }

  private EventSequence generateSequence(SplittableRandom random) {
    double[] times =
        random.doubles(Double.MIN_NORMAL, 1).distinct().limit(sequenceLength).sorted().toArray();
    return new EventSequence(times, random.ints(sequenceLength, 0, typeCount).toArray(), 1);
  }

  private static final class StepTimer {
    private final DataParallelModel replicas;
    private final List<BatchItem> items;
    private final double gradientScale;
    private long completedSteps;

    StepTimer(DataParallelModel replicas, List<BatchItem> items, double gradientScale) {
      this.replicas = replicas;
      this.items = items;
      this.gradientScale = gradientScale;
    }

    double measureMedianNanos(int stepsPerRun, int minRunCount, Duration minDuration) {
      List<Long> runs = new ArrayList<>();
      long begin = System.nanoTime();
      while (runs.size() < minRunCount || System.nanoTime() - begin < minDuration.toNanos()) {
        long start = System.nanoTime();
        for (int step = 0; step < stepsPerRun; step++) {
          replicas.runTrainingStep(
              items,
              new AdamStep(
                  ++completedSteps,
                  gradientScale,
                  TrainingSchedule.MAX_NORM,
                  TrainingSchedule.getPeakLearningRate(ArchitectureSelector.LARGE_HIDDEN_SIZE),
                  TrainingSchedule.EDGE_BIAS_RATE),
              TrainOptions.DEFAULT.sparsity());
        }
        replicas.synchronize();
        runs.add(System.nanoTime() - start);
      }
      Collections.sort(runs);
      return (double) runs.get(runs.size() / 2) / stepsPerRun;
    }
  }
}
