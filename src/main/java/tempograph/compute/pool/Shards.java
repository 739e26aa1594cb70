package tempograph.compute.pool;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import tempograph.compute.Device;

/**
 * Values distributed over a {@link WorkerPool}. They may exceed one machine's memory.
 *
 * <p>A function may run in another process, and more than once. So it must not modify its
 * arguments. What it captures, and what is cached, exchanged or collected, must be records, arrays
 * or serializable values.
 */
public interface Shards<T> extends AutoCloseable {
  interface Mapping<T, R> extends Serializable {
    R apply(T value);
  }

  /** Work that needs its worker's device. */
  interface Task<T, R> extends Serializable {
    R run(T value, Device device);
  }

  interface Merger<R> extends Serializable {
    R merge(R first, R second);
  }

  /** May be recomputed at each use, unless it is {@link #persist}. */
  <R> Shards<R> map(Mapping<T, R> mapping);

  /** These values, held in the workers' memory until {@link #close}. */
  Shards<T> persist();

  /** The result of each shard, in order. */
  <R> List<R> collect(Mapping<T, R> mapping);

  /** As {@link #collect}, on the workers' devices. */
  <R> List<R> run(Task<T, R> task);

  /** Merges the results on the workers, in any order. */
  <R> R reduce(Task<T, R> task, Merger<R> merger);

  /**
   * Repartitions into {@code shardCount} shards. {@code partitioner} maps a shard to parts by
   * target index, and each target receives its parts in a deterministic order.
   */
  <P> Shards<List<P>> exchange(int shardCount, Mapping<T, Map<Integer, P>> partitioner);

  @Override
  void close();
}
