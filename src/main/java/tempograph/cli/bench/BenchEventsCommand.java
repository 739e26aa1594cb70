package tempograph.cli.bench;

import static tempograph.cli.output.TextTable.formatNumber;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import tempograph.compute.Device;
import tempograph.compute.kernel.DeviceProfile;
import tempograph.events.Limits;
import tempograph.events.train.StepBenchmark;
import tempograph.io.JsonBuilder;

@Command(
    name = "events",
    description = "Time whole training steps of the event model.",
    footer = "%nLists of sizes are timed in every combination: --types 5,20 --hidden 32,64")
public final class BenchEventsCommand extends BenchCommand {
  private static final int MAX_EVENTS = 100_000_000;

  @Option(names = "--types", split = ",", paramLabel = "N", description = "5 by default.")
  List<Integer> types = List.of(5);

  @Option(
      names = "--length",
      split = ",",
      paramLabel = "N",
      description = "Events in a sequence; 256 by default.")
  List<Integer> length = List.of(256);

  @Option(
      names = "--batch",
      split = ",",
      paramLabel = "N",
      description = "Sequences in a step; 32 by default.")
  List<Integer> batch = List.of(32);

  @Option(names = "--intervals", split = ",", paramLabel = "K", description = "5 by default.")
  List<Integer> intervals = List.of(5);

  @Option(
      names = "--hidden",
      split = ",",
      paramLabel = "H",
      description = "The size of each type's state; 64 by default.")
  List<Integer> hidden = List.of(64);

  @Option(
      names = "--components",
      split = ",",
      paramLabel = "C",
      description = "Log-normals in the mixture for a wait; 16 by default.")
  List<Integer> components = List.of(16);

  @Option(
      names = "--profile",
      description = "On a GPU, also time each kernel, and give the memory.")
  boolean profile;

  @Override
  SequencedMap<String, List<Integer>> getSizes() {
    var sizes = new LinkedHashMap<String, List<Integer>>();
    sizes.put("types", types);
    sizes.put("length", length);
    sizes.put("batch", batch);
    sizes.put("intervals", intervals);
    sizes.put("hidden", hidden);
    sizes.put("components", components);
    return sizes;
  }

  @Override
  List<String> getHeadings() {
    return List.of("events a second");
  }

  @Override
  Timing measure(Map<String, Integer> shape, Duration duration, JsonBuilder result) {
    int eventCount = getCheckedSize(shape, "length", MAX_EVENTS);
    var benchmark =
        new StepBenchmark(
            getCheckedSize(shape, "types", Limits.NETWORK_TYPES),
            eventCount,
            getCheckedSize(shape, "batch", MAX_EVENTS / eventCount),
            getCheckedSize(shape, "intervals", Limits.INTERVALS),
            getCheckedSize(shape, "hidden", Limits.HIDDEN),
            getCheckedSize(shape, "components", Limits.COMPONENTS));
    try (Device device = openDevice()) {
      double rate =
          benchmark.measureEventsPerSecond(
              device, getMain().seed, duration.multipliedBy(2), duration);
      putDevice(device, result)
          .put("events_per_second", rate)
          .put("profile", profile ? runProfile(device, benchmark) : null);
      return new Timing(
          device.name(),
          List.of(formatNumber("%,.0f", rate)),
          formatNumber("%,.0f events a second", rate));
    }
  }

  private static int getCheckedSize(Map<String, Integer> shape, String name, int maxValue) {
    Limits.check("--" + name, getSize(shape, name), maxValue);
    return getSize(shape, name);
  }

  private @Nullable JsonBuilder runProfile(Device device, StepBenchmark benchmark) {
    DeviceProfile deviceProfile =
        device
            .profile(
                () -> benchmark.measureEventsPerSecond(device, 0, Duration.ZERO, Duration.ZERO))
            .orElse(null);
    if (deviceProfile == null) {
      printNotice("There is no profile: only a GPU times its kernels.");
      return null;
    }
    printLine("%,d MB of device memory", Math.ceilDiv(deviceProfile.peakBytes(), 1 << 20));
    printLine("%12s %9s  kernel", "microseconds", "launches");
    var kernels = new ArrayList<JsonBuilder>();
    for (DeviceProfile.KernelTime time : deviceProfile.kernels()) {
      printLine("%,12.1f %9.0f  %s", time.microseconds(), time.launches(), time.kernel());
      kernels.add(
          new JsonBuilder()
              .put("kernel", time.kernel())
              .put("launches", time.launches())
              .put("microseconds", time.microseconds()));
    }
    return new JsonBuilder().put("peak_bytes", deviceProfile.peakBytes()).put("kernels", kernels);
  }
}
