package tempograph.compute.cuda;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import jcuda.CudaException;
import tempograph.compute.Device;
import tempograph.compute.DeviceUnavailableException;
import tempograph.compute.OutOfDeviceMemoryException;
import tempograph.compute.Precision;
import tempograph.compute.cuda.runtime.CudaDriver;
import tempograph.compute.cuda.runtime.CudaOptions;
import tempograph.compute.cuda.runtime.GpuProperties;
import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.variational.CudaVariational;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceProfile;
import tempograph.compute.kernel.variational.VariationalBackend;

/** One or several NVIDIA GPUs of this machine, each a replica. */
public final class CudaDevice implements Device {
  private final List<KernelLauncher> gpus = new ArrayList<>();
  private final List<CudaBackend> backends = new ArrayList<>();
  private final CudaVariational variational;
  private boolean closed;

  /** Opens the GPU with the driver's number {@code ordinal}. */
  public CudaDevice(int ordinal, CudaOptions options) {
    this(List.of(ordinal), options);
  }

  /**
   * Opens the GPUs with these numbers. The first one is the primary replica.
   *
   * @throws DeviceUnavailableException with the reason as a clause, if one cannot be used
   */
  public CudaDevice(List<Integer> ordinals, CudaOptions options) {
    if (ordinals.isEmpty() || Set.copyOf(ordinals).size() < ordinals.size()) {
      throw new DeviceUnavailableException("each GPU must be named once");
    }
    try {
      for (int ordinal : ordinals) {
        gpus.add(new KernelLauncher(GpuProperties.query(ordinal), options));
        gpus.getLast().loadKernels();
        backends.add(new CudaBackend(gpus.getLast()));
      }
      PeerCopyCheck.verifyCopies(backends);
    } catch (CudaException | OutOfDeviceMemoryException | DeviceUnavailableException e) {
      closeGpus();
      throw e instanceof DeviceUnavailableException
          ? e
          : new DeviceUnavailableException("the GPU did not start (" + e.getMessage() + ")");
    }
    variational = new CudaVariational(backends);
  }

  /**
   * How many GPUs there are.
   *
   * @throws DeviceUnavailableException with the reason as a clause, if there is none to use
   */
  public static int countGpus() {
    return CudaDriver.countDevices();
  }

  /** The hardware of a GPU, without opening it. */
  public static String describeGpu(int ordinal) {
    return GpuProperties.query(ordinal).getDescription();
  }

  @Override
  public String name() {
    return gpus.stream()
        .map(gpu -> Integer.toString(gpu.properties.ordinal()))
        .collect(Collectors.joining(",", "cuda:", ""));
  }

  @Override
  public String description() {
    var counts = new LinkedHashMap<String, Integer>();
    gpus.forEach(gpu -> counts.merge(gpu.properties.getDescription(), 1, Integer::sum));
    var description =
        new StringJoiner("; ", "", ", " + precision().name().toLowerCase(Locale.ROOT));
    counts.forEach((model, count) -> description.add(count > 1 ? count + " x " + model : model));
    return description.toString();
  }

  @Override
  public Precision precision() {
    return gpus.getFirst().options.precision();
  }

  @Override
  public List<Backend> replicas() {
    return List.copyOf(backends);
  }

  @Override
  public Optional<VariationalBackend> variational() {
    return Optional.of(variational);
  }

  /** Of the first GPU. */
  @Override
  public Optional<DeviceProfile> profile(Runnable work) {
    CudaBackend first = backends.getFirst();
    return Optional.of(
        new DeviceProfile(first.timeKernels(work), first.gpu.context.getPeakBytes()));
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      variational.close();
      closeGpus();
    }
  }

  private void closeGpus() {
    backends.forEach(CudaBackend::close);
    gpus.forEach(KernelLauncher::close);
  }
}
