package tempograph.events.train;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tempograph.compute.pool.Shards;
import tempograph.compute.pool.WorkerPool;
import tempograph.events.TrainOptions;
import tempograph.events.model.neural.Architecture;
import tempograph.events.model.neural.DataParallelModel;
import tempograph.events.model.neural.NetworkWeights;
import tempograph.events.model.neural.SequenceChunker;

/**
 * Local SGD: in each round, every worker takes steps on its partition, and then the weights and the
 * optimiser's moments are averaged. Tasks are stateless, so any worker can retry one.
 */
final class LocalSgdTrainingLoop implements TrainingLoop {
  /** Early rounds are short, because early steps are large and divergent weights average poorly. */
  private static final int ROUND_LENGTH_DIVISOR = 8;

  private static final int MIN_ROUND_STEPS = 4;

  private final DistributedTrainingConfig config;
  private final Shards<WorkerPartition> partitions;
  private final TrainingSchedule schedule;
  private final double eventCount;
  private final NetworkWeights initial;
  private List<float[]> state;
  private @Nullable NetworkWeights network;

  private record PartitionSize(int batchCount, double eventCount) {}

  private record StateSum(List<double[]> rows, int workerCount) {
    static final StateSum NONE = new StateSum(List.of(), 0);

    static StateSum of(List<float[]> state) {
      return new StateSum(state.stream().map(StateSum::widen).toList(), 1);
    }

    private static double[] widen(float[] row) {
      return IntStream.range(0, row.length).mapToDouble(i -> row[i]).toArray();
    }

    /**
     * A sum of floats in double precision is almost exact, so the order of the terms does not
     * matter.
     */
    StateSum plus(StateSum other) {
      if (workerCount == 0 || other.workerCount == 0) {
        return workerCount == 0 ? other : this;
      }
      var sums = new ArrayList<double[]>();
      for (double[] row : rows) {
        double[] otherRow = other.rows.get(sums.size());
        sums.add(IntStream.range(0, row.length).mapToDouble(i -> row[i] + otherRow[i]).toArray());
      }
      return new StateSum(sums, workerCount + other.workerCount);
    }

    List<float[]> computeMean() {
      var means = new ArrayList<float[]>();
      for (double[] row : rows) {
        var mean = new float[row.length];
        for (int i = 0; i < row.length; i++) {
          mean[i] = (float) (row[i] / workerCount);
        }
        means.add(mean);
      }
      return means;
    }
  }

  LocalSgdTrainingLoop(
      DistributedTrainingConfig config,
      NetworkWeights initial,
      TrainOptions options,
      TrainingPhase phase) {
    this.config = config;
    this.initial = initial;
    Architecture architecture = initial.architecture();
    partitions =
        WorkerPartition.distributeSequences(
                config.training().map(part -> SequenceChunker.splitAll(part, architecture)),
                config.workers().count())
            .persist();
    List<PartitionSize> sizes =
        partitions.collect(partition -> {
          BatchSampler batches = partition.createBatchSampler(architecture, options);
          return new PartitionSize(batches.getBatchCount(), batches.countEvents());
        });
    eventCount = sizes.stream().mapToDouble(PartitionSize::eventCount).sum();
    int steps = sizes.stream().mapToInt(PartitionSize::batchCount).max().orElseThrow();
    schedule = TrainingSchedule.of(options, phase, steps, eventCount / sizes.size());
    state = readOnOneWorker(config.workers(), initial, List.of(), DataParallelModel::readState);
  }

  @Override
  public TrainingSchedule getSchedule() {
    return schedule;
  }

  @Override
  public double getEventCount() {
    return eventCount;
  }

  @Override
  public long runSteps(long completedSteps) {
    long length = Math.max(MIN_ROUND_STEPS, completedSteps / ROUND_LENGTH_DIVISOR);
    long epochEnd = (schedule.getEpochIndex(completedSteps) + 1L) * schedule.stepsPerEpoch();
    long end = Math.min(completedSteps + Math.min(length, config.maxRoundSteps()), epochEnd);
    writeState(
        runRound(partitions, initial.architecture(), schedule, state, completedSteps, end)
            .computeMean());
    return end;
  }

  private static StateSum runRound(
      Shards<WorkerPartition> partitions,
      Architecture architecture,
      TrainingSchedule schedule,
      List<float[]> state,
      long completedSteps,
      long end) {
    return partitions.reduce(
        (partition, device) -> {
          NetworkWeights placeholder = NetworkWeights.initialize(architecture, 0);
          BatchSampler batches = partition.createBatchSampler(architecture, schedule.options());
          if (completedSteps % schedule.stepsPerEpoch() >= batches.getBatchCount()) {
            return StateSum.NONE;
          }
          try (TrainingLoop local =
              new SingleProcessTrainingLoop(device, placeholder, schedule, batches, List.of())) {
            local.writeState(state);
            for (long step = completedSteps; step < end; ) {
              step = local.runSteps(step);
            }
            return StateSum.of(local.readState());
          }
        },
        StateSum::plus);
  }

  @Override
  public double computeValidationNll() {
    return DistributedTrainingConfig.computeNll(readWeights(), config.validation());
  }

  @Override
  public NetworkWeights readWeights() {
    if (network == null) {
      network = readOnOneWorker(config.workers(), initial, state, DataParallelModel::readWeights);
    }
    return network;
  }

  /**
   * Decodes {@code state} on a worker, whose device defines the layout. An empty state keeps the
   * initial weights.
   */
  private static <R> R readOnOneWorker(
      WorkerPool workers,
      NetworkWeights initial,
      List<float[]> state,
      Shards.Mapping<DataParallelModel, R> reader) {
    return workers.runOne(
        initial,
        (network, device) -> {
          try (var replicas = new DataParallelModel(device, network)) {
            replicas.writeState(state);
            return reader.apply(replicas);
          }
        });
  }

  @Override
  public List<float[]> readState() {
    return state;
  }

  @Override
  public void writeState(List<float[]> restored) {
    state = restored;
    network = null;
  }

  @Override
  public void close() {
    partitions.close();
  }
}
