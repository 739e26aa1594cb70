package tempograph.events;

import java.util.List;
import tempograph.compute.Precision;
import tempograph.compute.pool.Shards;
import tempograph.compute.pool.WorkerPool;
import tempograph.io.table.TablePart;

/** Workers on many machines, which can also read a table that none of them holds alone. */
public interface Cluster extends WorkerPool, AutoCloseable {
  /** Starts a cluster. It is found as a service, so that only its users need its libraries. */
  interface Provider {
    /** The device is the one that each task opens; {@code auto} is the GPU that it was given. */
    Cluster start(String device, Precision precision);
  }

  /**
   * Lists a table, and distributes its parts.
   *
   * @param locations files, directories or patterns that the workers can reach
   * @param columns those that may be needed; others may be left out
   */
  Shards<TablePart> open(List<String> locations, List<String> columns);

  /** The maximum number of steps that workers take before their weights are averaged. */
  int longestRound();

  @Override
  void close();
}
