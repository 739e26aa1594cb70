package tempograph.cluster;

import static tempograph.cluster.RecordSerializer.deserialize;
import static tempograph.cluster.RecordSerializer.serialize;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.apache.spark.HashPartitioner;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function2;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import tempograph.compute.DeviceUnavailableException;
import tempograph.compute.OutOfDeviceMemoryException;
import tempograph.compute.pool.Shards;
import tempograph.io.InputException;
import tempograph.parallel.ParallelLoop;

/**
 * Shards as the elements of an RDD. Functions and values are serialized by {@link
 * RecordSerializer}.
 */
final class SparkShards<T> implements Shards<T> {
  private static final int MAX_CAUSE_DEPTH = 20;

  private final JavaRDD<T> values;
  private final TaskDeviceProvider devices;
  private final @Nullable CachedRdd cache;

  SparkShards(JavaRDD<T> values, TaskDeviceProvider devices) {
    this(values, devices, null);
  }

  private SparkShards(JavaRDD<T> values, TaskDeviceProvider devices, @Nullable CachedRdd cache) {
    this.values = values;
    this.devices = devices;
    this.cache = cache;
  }

  @Override
  public <R> Shards<R> map(Mapping<T, R> mapping) {
    byte[] serializedFunction = serialize(mapping);
    return new SparkShards<>(
        values.map(value -> SparkShards.<T, R>applyMapping(deserialize(serializedFunction), value)),
        devices);
  }

  @Override
  public Shards<T> persist() {
    JavaRDD<CachedRdd.Entry<T>> entries = values.map(CachedRdd.Entry::new);
    return new SparkShards<>(
        entries.map(CachedRdd.Entry::getValue), devices, new CachedRdd(entries));
  }

  @Override
  public <R> List<R> collect(Mapping<T, R> mapping) {
    return runJob(mapping, JavaRDD::collect).stream()
        .map(RecordSerializer::<R>deserialize)
        .toList();
  }

  @Override
  public <R> List<R> run(Task<T, R> task) {
    return collect(bindDevice(task, devices));
  }

  @Override
  public <R> R reduce(Task<T, R> task, Merger<R> merger) {
    if (cache != null) {
      cache.rebalance();
    }
    byte[] serializedFunction = serialize(merger);
    Function2<byte[], byte[], byte[]> merge =
        (left, right) ->
            serialize(
                RecordSerializer.<Merger<R>>deserialize(serializedFunction)
                    .merge(deserialize(left), deserialize(right)));
    return deserialize(runJob(bindDevice(task, devices), results -> results.treeReduce(merge)));
  }

  @Override
  public <P> Shards<List<P>> exchange(int count, Mapping<T, Map<Integer, P>> pieces) {
    byte[] serializedFunction = serialize(pieces);
    JavaPairRDD<Integer, Tuple2<Long, byte[]>> sent =
        values
            .zipWithUniqueId()
            .flatMapToPair(shard ->
                SparkShards.<T, Map<Integer, P>>applyMapping(
                        deserialize(serializedFunction), shard._1())
                    .entrySet()
                    .stream()
                    .map(piece ->
                        new Tuple2<>(
                            piece.getKey(), new Tuple2<>(shard._2(), serialize(piece.getValue()))))
                    .iterator());
    return new SparkShards<>(
        sent.partitionBy(new HashPartitioner(count))
            .values()
            .mapPartitions(SparkShards::sortBySender),
        devices);
  }

  /** Runs {@code mapping} within a Spark task, with the task's cores as the thread limit. */
  private static <T, R> R applyMapping(Mapping<T, R> mapping, T value) {
    int coreCount = TaskContext.get().cpuAmount().intValue();
    return ParallelLoop.callWithThreadLimit(coreCount, () -> mapping.apply(value));
  }

  /** Pieces arrive in any order, but a task that runs again must get the same list. */
  private static <P> Iterator<List<P>> sortBySender(Iterator<Tuple2<Long, byte[]>> received) {
    var pieces = new TreeMap<Long, P>();
    received.forEachRemaining(piece -> pieces.put(piece._1(), deserialize(piece._2())));
    return List.of(List.copyOf(pieces.values())).iterator();
  }

  /** The mapping may hold a model's weights, so it is broadcast, and dropped after the job. */
  private <R, A> A runJob(Mapping<T, R> mapping, Function<JavaRDD<byte[]>, A> action) {
    return callUnwrappingErrors(() -> {
      Broadcast<byte[]> serializedFunction =
          JavaSparkContext.fromSparkContext(values.context()).broadcast(serialize(mapping));
      try {
        return action.apply(
            values.map(value ->
                serialize(
                    SparkShards.<T, R>applyMapping(
                        deserialize(serializedFunction.value()), value))));
      } finally {
        serializedFunction.destroy(false);
      }
    });
  }

  private static <T, R> Mapping<T, R> bindDevice(Task<T, R> task, TaskDeviceProvider devices) {
    return value -> devices.run(task, value);
  }

  /** Runs a Spark job. Input, device and out-of-memory exceptions are rethrown unwrapped. */
  static <R> R callUnwrappingErrors(Callable<R> job) {
    try {
      return job.call();
    } catch (Exception e) {
      Throwable cause = e;
      for (int depth = 0; cause != null && depth < MAX_CAUSE_DEPTH; depth++) {
        if (cause instanceof InputException
            || cause instanceof DeviceUnavailableException
            || cause instanceof OutOfDeviceMemoryException) {
          throw (RuntimeException) cause;
        }
        cause = cause.getCause();
      }
      String firstLine = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      throw new IllegalStateException("Spark failed: " + firstLine, e);
    }
  }

  @Override
  public void close() {
    if (cache != null) {
      cache.close();
    }
  }
}
