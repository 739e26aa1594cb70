package tempograph.compute.tornado;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tempograph.compute.Device;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.variational.VariationalBackend;

/**
 * An open TornadoVM device. A model's heap is allocated, and its program compiled, at first use.
 */
final class TornadoComputeDevice implements Device {
  private final TornadoDeviceConfig config;
  private @Nullable TornadoBackend backend;
  private @Nullable TornadoVariational variational;

  TornadoComputeDevice(TornadoDeviceConfig config) {
    this.config = config;
  }

  @Override
  public String name() {
    return config.name();
  }

  @Override
  public String description() {
    return config.getDescription();
  }

  @Override
  public synchronized List<Backend> replicas() {
    if (backend == null) {
      backend = new TornadoBackend(config);
    }
    return List.of(backend);
  }

  @Override
  public synchronized Optional<VariationalBackend> variational() {
    if (variational == null && config.hasDoubles()) {
      variational = new TornadoVariational(config);
    }
    return Optional.ofNullable(variational);
  }

  @Override
  public synchronized void close() {
    try (var _ = backend;
        var _ = variational) {
      backend = null;
      variational = null;
    }
  }
}
