package tempograph.compute.cpu;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tempograph.compute.Device;
import tempograph.compute.cpu.loops.LoopSet;
import tempograph.compute.cpu.loops.SimdSupport;
import tempograph.compute.cpu.variational.CpuVariational;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.variational.VariationalBackend;

/** The CPU, with a replica for each thread. */
public final class CpuDevice implements Device {
  public static final String NAME = "cpu";

  private final List<Backend> replicas;
  private final boolean vectors;

  /** Uses the Vector API if the JVM was started with it, and scalar loops if not. */
  public CpuDevice(int threadCount) {
    this(threadCount, LoopSet.hasVectorApi());
  }

  private CpuDevice(int threadCount, boolean vectors) {
    if (threadCount < 1) {
      throw new IllegalArgumentException("The number of threads must be at least 1");
    }
    this.vectors = vectors;
    // The other half of the heap is left to the log and the weights.
    long bytes = Runtime.getRuntime().maxMemory() / 2 / threadCount;
    replicas =
        Stream.<Backend>generate(
                () -> new CpuBackend(vectors ? LoopSet.vector() : LoopSet.scalar(), bytes))
            .limit(threadCount)
            .toList();
  }

  /** One thread of scalar loops, to check other kernels against. */
  public static CpuDevice scalar() {
    return scalar(1);
  }

  public static CpuDevice scalar(int threadCount) {
    return new CpuDevice(threadCount, false);
  }

  public boolean usesVectors() {
    return vectors;
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public String description() {
    String threadCount = replicas.size() == 1 ? "1 thread" : replicas.size() + " threads";
    return threadCount
        + ", "
        + (vectors ? SimdSupport.LANES * Float.SIZE + "-bit vectors" : "no vectors");
  }

  @Override
  public int hostThreads() {
    return replicas.size();
  }

  @Override
  public List<Backend> replicas() {
    return replicas;
  }

  @Override
  public Optional<VariationalBackend> variational() {
    return Optional.of(new CpuVariational(replicas.size(), vectors));
  }

  @Override
  public void close() {
    // The garbage collector frees the heap.
  }
}
