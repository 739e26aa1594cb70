package tempograph.cli.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import tempograph.cli.Subcommand;
import tempograph.cli.output.OptionNames;
import tempograph.cli.output.TextTable;
import tempograph.compute.Device;
import tempograph.compute.OutOfDeviceMemoryException;
import tempograph.io.InputException;
import tempograph.io.JsonBuilder;

/** The base of the benchmarks, which time every combination of their sizes on each device. */
abstract class BenchCommand extends Subcommand {
  private static final int MAX_SECONDS = 3600;
  private static final int MAX_SHAPES = 10_000;

  @Option(
      names = "--seconds",
      paramLabel = "S",
      description = "How long to time a shape, after a warm-up; ${DEFAULT-VALUE} by default.")
  double seconds = 3;

  // A comma before a digit belongs to the name, as in cuda:0,1.
  @Option(
      names = "--devices",
      split = ",(?! *\\d)",
      splitSynopsisLabel = ",",
      paramLabel = "DEVICE",
      description = "Time each of these in turn, such as cpu,cuda:0,cuda:0,1.")
  @Nullable List<String> devices;

  /**
   * One shape's metrics: as cells under {@link #getHeadings}, and as the output line of a
   * single-shape run.
   */
  record Timing(String device, List<String> cells, String line) {}

  /** The values of each size, by its name in the JSON. */
  abstract SequencedMap<String, List<Integer>> getSizes();

  abstract List<String> getHeadings();

  /** Opens the device, and adds it and the metrics to {@code result}. */
  abstract Timing measure(Map<String, Integer> shape, Duration duration, JsonBuilder result);

  static int getSize(Map<String, Integer> shape, String name) {
    return Objects.requireNonNull(shape.get(name));
  }

  static JsonBuilder putDevice(Device device, JsonBuilder result) {
    return result.put("device", device.name()).put("hardware", device.description());
  }

  @Override
  public final Integer call() {
    if (!(seconds > 0 && seconds <= MAX_SECONDS)) {
      throw new InputException("--seconds must be above 0 and at most " + MAX_SECONDS);
    }
    Duration duration = Duration.ofMillis(Math.round(1000 * seconds));
    List<Map<String, Integer>> shapes = listShapes();
    List<String> names = getDeviceNames();
    if (shapes.size() > 1 || names.size() > 1) {
      return runSweep(shapes, names, duration);
    }
    JsonBuilder result = selectDevice(shapes.getFirst(), names.getFirst());
    printLine("%s", measure(shapes.getFirst(), duration, result).line());
    printJson(result);
    return ExitCode.OK;
  }

  private int runSweep(List<Map<String, Integer>> shapes, List<String> names, Duration duration) {
    // A missing device is an error, and must not come after minutes of timing.
    names.stream()
        .filter(name -> !name.equalsIgnoreCase("auto"))
        .forEach(name -> openUnverifiedDevice(name).close());
    var table =
        new TextTable(createRow("device", shapes.getFirst().keySet().stream(), getHeadings()));
    var results = new ArrayList<JsonBuilder>();
    boolean timedAny = false;
    for (Map<String, Integer> shape : shapes) {
      for (String name : names) {
        JsonBuilder result = selectDevice(shape, name);
        var timing = new Timing(name, Collections.nCopies(getHeadings().size(), "-"), "");
        printNotice("Timing " + formatShape(shape));
        try {
          timing = measure(shape, duration, result);
          timedAny = true;
        } catch (InputException | OutOfDeviceMemoryException | OutOfMemoryError e) {
          String cause =
              e instanceof InputException
                  ? OptionNames.replaceWithFlags(String.valueOf(e.getMessage()))
                  : "out of memory (" + e.getMessage() + ")";
          printNotice("Left out: " + cause);
          result.put("error", cause);
        }
        results.add(result);
        table.addRow(
            createRow(
                timing.device(), shape.values().stream().map(String::valueOf), timing.cells()));
      }
    }
    if (!timedAny) {
      throw new InputException("none of the shapes could be timed");
    }
    table.print(this);
    printJson(new JsonBuilder().put("results", results));
    return ExitCode.OK;
  }

  /** Sets {@code device} as the device to open, and creates the shape's JSON result. */
  private JsonBuilder selectDevice(Map<String, Integer> shape, String device) {
    getMain().device = device;
    var result = new JsonBuilder().put("device", device);
    shape.forEach(result::put);
    return result;
  }

  private List<String> getDeviceNames() {
    if (devices == null) {
      return List.of(getMain().device);
    }
    if (!getMain().device.equalsIgnoreCase("auto")) {
      throw new InputException("--devices names them all, so leave out --device");
    }
    if (devices.isEmpty()) {
      throw new InputException("--devices names no device");
    }
    return devices.stream().map(String::strip).toList();
  }

  /** The last size changes fastest. */
  private List<Map<String, Integer>> listShapes() {
    List<Map<String, Integer>> shapes = List.of(Map.of());
    for (Map.Entry<String, List<Integer>> size : getSizes().entrySet()) {
      long count = (long) shapes.size() * size.getValue().size();
      if (count == 0 || count > MAX_SHAPES) {
        throw new InputException("give from 1 to " + MAX_SHAPES + " combinations of sizes");
      }
      var extended = new ArrayList<Map<String, Integer>>();
      for (Map<String, Integer> shape : shapes) {
        for (int value : size.getValue()) {
          extended.add(new LinkedHashMap<>(shape));
          extended.getLast().put(size.getKey(), value);
        }
      }
      shapes = extended;
    }
    return shapes;
  }

  private static String formatShape(Map<String, Integer> shape) {
    return shape.entrySet().stream()
        .map(size -> "--" + size.getKey() + " " + size.getValue())
        .collect(Collectors.joining(" "));
  }

  private static List<String> createRow(String device, Stream<String> sizes, List<String> metrics) {
    return Stream.of(Stream.of(device), sizes, metrics.stream()).flatMap(cells -> cells).toList();
  }
}
