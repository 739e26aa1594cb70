package tempograph.events.train;

import java.util.List;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.pool.Shards;
import tempograph.compute.pool.WorkerPool;
import tempograph.events.model.InferenceSession;
import tempograph.events.model.PointProcess;

/**
 * The workers and the data of a training run on a cluster.
 *
 * @param training the training split, in any sharding
 * @param maxRoundSteps the maximum number of local steps per round
 */
public record DistributedTrainingConfig(
    WorkerPool workers,
    Shards<List<EventSequence>> training,
    Shards<List<EventSequence>> validation,
    int maxRoundSteps) {
  private record Total(double logLikelihood, double events) {}

  /** The NLL per event of sharded sequences. */
  public static double computeNll(PointProcess process, Shards<List<EventSequence>> sequences) {
    List<Total> totals =
        sequences.run((partition, device) -> {
          try (InferenceSession runner = process.openSession(device)) {
            return new Total(
                runner.computeLogLikelihood(partition),
                partition.stream().mapToDouble(EventSequence::getScoredEventCount).sum());
          }
        });
    return -totals.stream().mapToDouble(Total::logLikelihood).sum()
        / totals.stream().mapToDouble(Total::events).sum();
  }
}
