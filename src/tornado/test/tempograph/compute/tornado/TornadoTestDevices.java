package tempograph.compute.tornado;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import tempograph.compute.Device;

/** The device under test. Compiling takes seconds, so each layout is opened once. */
public final class TornadoTestDevices {
  private static final Map<TornadoDeviceConfig, Device> OPEN = new HashMap<>();

  /** Gets the source of every kernel that TornadoVM generates. */
  static final Path SOURCES;

  static {
    try {
      SOURCES = Files.createTempFile("tempograph", ".cl");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    SOURCES.toFile().deleteOnExit();
    System.setProperty("tornado.printKernel", "true");
    System.setProperty("tornado.print.kernel.dir", SOURCES.toString());
  }

  private TornadoTestDevices() {}

  static TornadoDeviceConfig getDefaultConfig() {
    return TornadoDeviceConfig.listAll().get(new TornadoProvider().getPreferredOrdinal());
  }

  /** As a user gets it. */
  public static Device openDefault() {
    return openShared(getDefaultConfig());
  }

  /** With many lanes in a group, as on a GPU, and odd counts of both. */
  public static Device openWithLanes() {
    TornadoDeviceConfig defaults = getDefaultConfig();
    return openShared(
        new TornadoDeviceConfig(
            defaults.name(), defaults.device(), 5, 7, 1 << 28, defaults.hasDoubles()));
  }

  /** The same device, as if it lacked double precision. */
  public static Device openWithoutDoubles() {
    TornadoDeviceConfig defaults = getDefaultConfig();
    return new TornadoComputeDevice(
        new TornadoDeviceConfig(defaults.name(), defaults.device(), 1, 1, 1 << 28, false));
  }

  /** The task graphs that the event program of {@code device} has run. */
  public static long getExecutionCount(Device device) {
    return ((TornadoBackend) device.replicas().getFirst()).getExecutionCount();
  }

  /** A device that closing leaves open. */
  private static Device openShared(TornadoDeviceConfig config) {
    Device device = OPEN.computeIfAbsent(config, TornadoComputeDevice::new);
    return (Device)
        Proxy.newProxyInstance(
            Device.class.getClassLoader(),
            new Class<?>[] {Device.class},
            (_, method, arguments) ->
                method.getName().equals("close") ? null : method.invoke(device, arguments));
  }
}
