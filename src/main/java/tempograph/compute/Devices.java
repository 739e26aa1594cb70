package tempograph.compute;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import tempograph.compute.check.CaseResult;
import tempograph.compute.check.DeviceCheck;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.cuda.CudaDevice;
import tempograph.compute.cuda.runtime.CudaFaults;
import tempograph.compute.cuda.runtime.CudaOptions;
import tempograph.compute.cuda.runtime.GpuUuids;

/** Finds devices, and opens the one that a user names. */
public final class Devices {
  /** An ordinal, or the UUID of a GPU or a MIG instance. */
  private static final String GPU_ID = "(?:\\d{1,4}|(?i:(?:gpu|mig)-\\p{XDigit}[\\p{XDigit}-]*))";

  private static final String SEPARATOR = " *, *(?:cuda:)?";
  private static final Pattern CUDA =
      Pattern.compile("cuda(?::(all|" + GPU_ID + "(?:" + SEPARATOR + GPU_ID + ")*))?");

  /** A device, and what it is or why it cannot be used. */
  public record Status(String name, boolean available, String detail) {}

  private Devices() {}

  /** Whether a CUDA context has faulted, after which only a new process can use its GPU. */
  public static boolean hasFaultedGpu() {
    return CudaFaults.hasFaulted();
  }

  /** Opens {@code choice}, with TF32 if it is a GPU. */
  public static Device open(String choice, int threads, Consumer<String> notices) {
    return open(choice, threads, Precision.TF32, notices);
  }

  /**
   * Opens {@code choice}: {@code auto}, {@code cpu}, {@code cuda}, {@code cuda:N}, a list such as
   * {@code cuda:0,1}, {@code cuda:all}, {@code tornado} or {@code tornado:N}. A GPU's UUID may
   * replace its number. {@code auto} is the first CUDA GPU that can be used, or else the CPU.
   *
   * @param notices receives messages for the user about the choice
   * @throws DeviceUnavailableException if the device is not there, or gives wrong results
   */
  public static Device open(
      String choice, int threads, Precision precision, Consumer<String> notices) {
    return verified(openUnverified(choice, threads, precision, notices));
  }

  /** The CPU without its vector loops, for a job too small to amortize their JIT compilation. */
  public static Device openScalarCpu(int threads) {
    return CpuDevice.scalar(threads);
  }

  /** For a caller that checks the device itself. */
  public static Device openUnverified(
      String choice, int threads, Precision precision, Consumer<String> notices) {
    if (choice.equals(CpuDevice.NAME)) {
      return openCpu(threads, notices);
    }
    if (TornadoDevices.matchesName(choice)) {
      return TornadoDevices.open(choice);
    }
    boolean automatic = choice.equals("auto");
    Matcher cuda = CUDA.matcher(automatic ? "cuda" : choice);
    if (!cuda.matches()) {
      throw new DeviceUnavailableException(
          "There is no device '"
              + choice
              + "'. Choose auto, cpu, cuda, cuda:N, cuda:N,M, cuda:all, tornado or tornado:N.");
    }
    CudaOptions options = CudaOptions.of(precision);
    try {
      return cuda.group(1) == null
          ? openFirstGpu(options)
          : new CudaDevice(parseOrdinals(cuda.group(1), notices), options);
    } catch (DeviceUnavailableException e) {
      if (!automatic) {
        throw new DeviceUnavailableException(
            choice + " is not available: " + e.getMessage() + ". Try `device` cpu.");
      }
      notices.accept("Using the CPU: " + e.getMessage() + ".");
      return openCpu(threads, notices);
    }
  }

  /**
   * Compares a GPU with the CPU on a few tiny cases. If they disagree, it is closed and rejected.
   */
  public static Device verified(Device device) {
    if (device instanceof CpuDevice) {
      return device;
    }
    try {
      for (CaseResult result : DeviceCheck.runTiny(device, DeviceCheck.getTolerance(device))) {
        if (!result.passed()) {
          throw new DeviceUnavailableException(
              "%s disagrees with the CPU on '%s'.%nUse `device` cpu; 'devices --check' lists all faults."
                  .formatted(device.name(), result.name()));
        }
      }
      return device;
    } catch (RuntimeException e) {
      device.close();
      throw e;
    }
  }

  private static List<Integer> parseOrdinals(String list, Consumer<String> notices) {
    if (!list.equals("all")) {
      return Arrays.stream(list.split(SEPARATOR))
          .map(id -> id.contains("-") ? GpuUuids.findOrdinal(id) : Integer.parseInt(id))
          .toList();
    }
    List<Status> gpus =
        IntStream.range(0, CudaDevice.countGpus()).mapToObj(Devices::getGpuStatus).toList();
    if (gpus.stream().noneMatch(Status::available)) {
      throw new DeviceUnavailableException(gpus.getFirst().detail());
    }
    gpus.stream()
        .filter(gpu -> !gpu.available())
        .forEach(gpu -> notices.accept("Left out " + gpu.name() + ": " + gpu.detail() + "."));
    return IntStream.range(0, gpus.size()).filter(i -> gpus.get(i).available()).boxed().toList();
  }

  private static Device openFirstGpu(CudaOptions options) {
    int last = CudaDevice.countGpus() - 1;
    for (int ordinal = 0; ; ordinal++) {
      try {
        return new CudaDevice(ordinal, options);
      } catch (DeviceUnavailableException e) {
        if (ordinal == last) {
          throw e;
        }
      }
    }
  }

  private static Device openCpu(int threads, Consumer<String> notices) {
    CpuDevice cpu = new CpuDevice(threads);
    if (!cpu.usesVectors()) {
      notices.accept("For full speed, start Java with --add-modules jdk.incubator.vector.");
    }
    return cpu;
  }

  public static List<Status> survey() {
    List<Status> all = new ArrayList<>();
    try (Device cpu = new CpuDevice(Runtime.getRuntime().availableProcessors())) {
      all.add(new Status(cpu.name(), true, cpu.description()));
    }
    try {
      for (int ordinal = 0; ordinal < CudaDevice.countGpus(); ordinal++) {
        all.add(getGpuStatus(ordinal));
      }
    } catch (DeviceUnavailableException e) {
      all.add(new Status("cuda", false, String.valueOf(e.getMessage())));
    }
    all.addAll(TornadoDevices.listStatuses());
    return all;
  }

  private static Status getGpuStatus(int ordinal) {
    try {
      return new Status("cuda:" + ordinal, true, CudaDevice.describeGpu(ordinal));
    } catch (DeviceUnavailableException e) {
      return new Status("cuda:" + ordinal, false, String.valueOf(e.getMessage()));
    }
  }
}
