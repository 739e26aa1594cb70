package tempograph.compute.tornado;

import java.util.List;
import java.util.Objects;
import tempograph.compute.Device;
import tempograph.compute.DeviceUnavailableException;
import tempograph.compute.Devices;
import tempograph.compute.TornadoDevices;

/** How {@link Devices} finds this backend. It loads without TornadoVM, to say what is missing. */
public final class TornadoProvider implements TornadoDevices.Provider {
  /** By default the compiler gives up on a program of our size. Only the command line sets this. */
  private static final String INLINING_LIMIT = "jdk.graal.MethodInlineBailoutLimit";

  @Override
  public List<String> listDescriptions() {
    return listConfigs().stream().map(TornadoDeviceConfig::getDescription).toList();
  }

  @Override
  public int getPreferredOrdinal() {
    return Math.max(
        listConfigs().stream().map(TornadoDeviceConfig::isGpu).toList().indexOf(true), 0);
  }

  @Override
  public Device open(int ordinal) {
    List<TornadoDeviceConfig> all = listConfigs();
    if (ordinal >= all.size()) {
      throw new DeviceUnavailableException("the last device is " + all.getLast().name());
    }
    return new TornadoComputeDevice(all.get(ordinal));
  }

  private static List<TornadoDeviceConfig> listConfigs() {
    if (ModuleLayer.boot().findModule("tornado.runtime").isEmpty()
        || System.getProperty(INLINING_LIMIT) == null) {
      throw new DeviceUnavailableException(
          "start Java with @$TORNADOVM_HOME/tornado-argfile -D" + INLINING_LIMIT + "=100000");
    }
    List<TornadoDeviceConfig> all;
    try {
      all = TornadoDeviceConfig.listAll();
    } catch (RuntimeException | LinkageError e) {
      throw new DeviceUnavailableException(
          "TornadoVM did not start; is its OpenCL driver installed? (%s)"
              .formatted(formatReason(e.getCause() == null ? e : e.getCause())));
    }
    if (all.isEmpty()) {
      throw new DeviceUnavailableException("TornadoVM finds no device; install its OpenCL driver");
    }
    return all;
  }

  /** TornadoVM's messages have colours, stack traces, and a fallback that is turned off here. */
  static String formatReason(Throwable failure) {
    return Objects.requireNonNullElse(failure.getMessage(), failure.toString())
        .replaceAll("(?s)\\e\\[\\d+m|\\[WARNING] |\\s*(Stacktrace:|Deoptimizing).*", "")
        .replace('\n', ' ');
  }
}
