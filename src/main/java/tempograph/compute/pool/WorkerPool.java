package tempograph.compute.pool;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import tempograph.compute.Device;

/**
 * Runs independent tasks: sequentially on one device, or concurrently on the devices of a cluster.
 */
public interface WorkerPool {
  /** This process as the only worker. The caller closes the device. */
  static WorkerPool on(Device device) {
    return new WorkerPool() {
      @Override
      public String name() {
        return device.name();
      }

      @Override
      public int count() {
        return 1;
      }

      @Override
      public <T> Shards<T> spread(List<T> values) {
        return new LocalShards<>(values, device);
      }
    };
  }

  /** A device's name, or a cluster's. */
  String name();

  /** How many tasks run at once. */
  int count();

  /** A shard for each value. */
  <T> Shards<T> spread(List<T> values);

  /**
   * The result of each job, in order. See {@link Shards} for what a task may do.
   *
   * @param onProgress is called periodically with the number of finished jobs
   */
  default <J, R> List<R> run(List<J> jobs, Shards.Task<J, R> task, IntConsumer onProgress) {
    // Many jobs per round keep the idle time at the end of each round small.
    int jobsPerRound = count() == 1 ? 1 : 16 * count();
    var results = new ArrayList<R>();
    for (int first = 0; first < jobs.size(); first += jobsPerRound) {
      int end = Math.min(first + jobsPerRound, jobs.size());
      results.addAll(spread(List.copyOf(jobs.subList(first, end))).run(task));
      onProgress.accept(end);
    }
    return results;
  }

  /** The result of one job. */
  default <J, R> R runOne(J job, Shards.Task<J, R> task) {
    // What a function captures may be larger than a distributed value.
    return spread(List.of(0)).run((_, device) -> task.run(job, device)).getFirst();
  }
}
