package tempograph.compute.tornado;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import uk.ac.manchester.tornado.api.TornadoRuntime;
import uk.ac.manchester.tornado.api.common.TornadoDevice;
import uk.ac.manchester.tornado.api.enums.TornadoDeviceType;
import uk.ac.manchester.tornado.api.runtime.TornadoRuntimeProvider;

/**
 * One of TornadoVM's devices, and how it is used.
 *
 * @param groupCount the work groups of every launch
 * @param laneCount the work items of a group
 * @param heapBytes the memory that each model takes
 */
record TornadoDeviceConfig(
    String name,
    TornadoDevice device,
    int groupCount,
    int laneCount,
    long heapBytes,
    boolean hasDoubles) {
  /** The system property that sets the size of a heap. */
  private static final String HEAP_SIZE_PROPERTY = "tempograph.tornado.megabytes";

  /** Kernels count with ints, and step a little past their last item. */
  private static final int MAX_HEAP_SIZE = Integer.MAX_VALUE - (1 << 24);

  private static final long MEGABYTE = 1 << 20;

  /** All devices of all of TornadoVM's backends, in its order. */
  static List<TornadoDeviceConfig> listAll() {
    configure();
    TornadoRuntime runtime = TornadoRuntimeProvider.getTornadoRuntime();
    List<TornadoDeviceConfig> all = new ArrayList<>();
    for (int backend = 0; backend < runtime.getNumBackends(); backend++) {
      for (TornadoDevice device : runtime.getBackend(backend).getAllDevices()) {
        all.add(of("tornado:" + all.size(), device));
      }
    }
    return all;
  }

  /** TornadoVM reads these once, as it starts. */
  private static void configure() {
    Map.of(
            // Or else a kernel that fails is run as plain Java, on the host's empty mirror arrays.
            "tornado.recover.bailout", "false",
            "tornado.compiler.fullInlining", "true",
            // Heaps are sized here, from the device's memory.
            "tornado.device.memory", "1024GB",
            // Lists of this length are cleared at every execution.
            "tornado.max.events", "64",
            "tornado.experimental.reduce", "false")
        .forEach(System.getProperties()::putIfAbsent);
  }

  /** A CPU's driver runs a group's lanes one after another, so there a group has one. */
  private static TornadoDeviceConfig of(String name, TornadoDevice device) {
    int computeUnitCount = device.getPhysicalDevice().getDeviceMaxComputeUnits();
    boolean cpu = device.getDeviceType() == TornadoDeviceType.CPU;
    long requestedBytes =
        Long.getLong(HEAP_SIZE_PROPERTY, device.getMaxGlobalMemory() / 3 / MEGABYTE) * MEGABYTE;
    return new TornadoDeviceConfig(
        name,
        device,
        cpu ? 4 * computeUnitCount : Math.clamp(8L * computeUnitCount, 64, 512),
        cpu ? 1 : 64,
        Math.min(requestedBytes, device.getMaxAllocMemory() - MEGABYTE),
        device.getDeviceContext().isFP64Supported());
  }

  boolean isGpu() {
    return device.getDeviceType() == TornadoDeviceType.GPU;
  }

  int getHeapSize(int elementBytes) {
    return Math.clamp(heapBytes / elementBytes, 0, MAX_HEAP_SIZE);
  }

  String getDescription() {
    return "%s, through TornadoVM on %s%s"
        .formatted(
            device.getPhysicalDevice().getDeviceName().strip(),
            device.getPlatformName().strip(),
            hasDoubles ? "" : "; no double precision, so events only");
  }
}
