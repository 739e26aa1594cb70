package tempograph.compute;

import java.util.List;
import java.util.Optional;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceProfile;
import tempograph.compute.kernel.variational.VariationalBackend;
import tempograph.parallel.ParallelLoop;

/** Where a model runs. Its replicas process partitions of a batch concurrently. */
public interface Device extends AutoCloseable {
  /** As {@link Devices} takes it: {@code cpu}, {@code cuda:0} or {@code cuda:0,1}. */
  String name();

  /** A human-readable description of the hardware. */
  String description();

  default Precision precision() {
    return Precision.FP32;
  }

  /** One backend per CPU thread or GPU. */
  List<Backend> replicas();

  /** The threads that may work on the host beside this device. */
  default int hostThreads() {
    return ParallelLoop.getThreadLimit();
  }

  /** The kernels of the series model, if this device has them. */
  default Optional<VariationalBackend> variational() {
    return Optional.empty();
  }

  /** Runs {@code work} and times each kernel of its replays, if this device can. */
  default Optional<DeviceProfile> profile(Runnable work) {
    return Optional.empty();
  }

  @Override
  void close();
}
