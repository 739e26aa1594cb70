package tempograph.compute.pool;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tempograph.compute.Device;

/** Shards in this process, processed sequentially on one device. */
record LocalShards<T>(List<T> values, Device device) implements Shards<T> {
  @Override
  public <R> Shards<R> map(Mapping<T, R> mapping) {
    return new LocalShards<>(collect(mapping), device);
  }

  @Override
  public Shards<T> persist() {
    return this;
  }

  @Override
  public <R> List<R> collect(Mapping<T, R> mapping) {
    return values.stream().map(mapping::apply).toList();
  }

  @Override
  public <R> List<R> run(Task<T, R> task) {
    return collect(value -> task.run(value, device));
  }

  @Override
  public <R> R reduce(Task<T, R> task, Merger<R> merger) {
    return run(task).stream().reduce(merger::merge).orElseThrow();
  }

  @Override
  public <P> Shards<List<P>> exchange(int shardCount, Mapping<T, Map<Integer, P>> partitioner) {
    List<List<P>> received = Stream.<List<P>>generate(ArrayList::new).limit(shardCount).toList();
    for (T value : values) {
      partitioner.apply(value).forEach((target, part) -> received.get(target).add(part));
    }
    return new LocalShards<>(received, device);
  }

  @Override
  public void close() {
    // The garbage collector frees the values.
  }
}
