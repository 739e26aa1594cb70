package tempograph.cluster;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serial;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.storage.StorageLevel;

/** An RDD in its executors' memory. Spark recomputes the partitions of a lost executor. */
final class CachedRdd implements AutoCloseable {
  private final JavaRDD<?> entries;
  private Set<String> executors;

  /** A value that is serialized only if Spark moves it to a disk or to another executor. */
  @DefaultSerializer(JavaSerializer.class)
  static final class Entry<T> implements Serializable {
    @Serial private static final long serialVersionUID = 1;

    private transient T value;

    Entry(T value) {
      this.value = value;
    }

    T getValue() {
      return value;
    }

    @Serial
    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
      RecordSerializer.write(Objects.requireNonNull(value), out);
    }

    @Serial
    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      value = RecordSerializer.read(in);
    }
  }

  CachedRdd(JavaRDD<?> entries) {
    this.entries = entries.persist(StorageLevel.MEMORY_AND_DISK());
    executors = listExecutors();
  }

  /**
   * Spark reassigns a lost executor's shard to a remaining executor, which then runs two tasks per
   * round. Spark never moves it back, so the RDD is cached again when a new executor registers.
   */
  void rebalance() {
    Set<String> currentExecutors = listExecutors();
    if (!executors.containsAll(currentExecutors)) {
      entries.unpersist(true).persist(StorageLevel.MEMORY_AND_DISK());
    }
    executors = currentExecutors;
  }

  private Set<String> listExecutors() {
    return Arrays.stream(entries.context().statusTracker().getExecutorInfos())
        .map(executor -> executor.host() + ":" + executor.port())
        .collect(Collectors.toSet());
  }

  @Override
  public void close() {
    if (!entries.context().isStopped()) {
      entries.unpersist(false);
    }
  }
}
