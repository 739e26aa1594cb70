package tempograph.cli;

import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;
import tempograph.cli.output.ResultCollector;
import tempograph.compute.Device;
import tempograph.compute.Devices;
import tempograph.events.EventModel;
import tempograph.events.Limits;
import tempograph.io.JsonBuilder;
import tempograph.io.MemoryModel;
import tempograph.io.StandardOutput;
import tempograph.series.FitOptions;
import tempograph.series.SeriesModel;

/** The base of all commands: common options, device selection, and text or JSON output. */
public abstract class Subcommand implements Callable<Integer> {
  private static final int MAX_THREADS = 4096;

  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  @Spec
  private CommandSpec spec;

  public final Main getMain() {
    return (Main) spec.root().userObject();
  }

  public final void printNotice(String message) {
    getMain().console.notice(message);
  }

  public static EventModel loadEventModel(Path file) {
    return MemoryModel.load(file, EventModel.class, EventModel::load);
  }

  public static SeriesModel loadSeriesModel(Path file) {
    return MemoryModel.load(file, SeriesModel.class, SeriesModel::load);
  }

  public final Device openDevice() {
    return openDevice(getMain().device);
  }

  /** A tiny job would end before a GPU has started, or the vector loops are compiled. */
  public final Device openDevice(boolean tiny) {
    boolean onCpu = Stream.of("auto", "cpu").anyMatch(getMain().device::equalsIgnoreCase);
    return tiny && onCpu ? logDevice(Devices.openScalarCpu(getThreadCount())) : openDevice();
  }

  /** For fits of the series model, which {@code auto} keeps on the CPU when that is faster. */
  public final Device openDevice(FitOptions options, int fitCount, int seriesCount, boolean tiny) {
    getMain().outOfMemoryHint = "try fewer --lags or --columns";
    if (tiny) {
      return openDevice(true);
    }
    boolean prefersCpu =
        getMain().device.equalsIgnoreCase("auto")
            && !options.isWorthGpu(fitCount, seriesCount, getMain().threadCount);
    return openDevice(prefersCpu ? "cpu" : getMain().device);
  }

  private Device openDevice(String name) {
    return logDevice(Devices.verified(openUnverifiedDevice(name)));
  }

  private Device logDevice(Device device) {
    getMain().console.reportDevice("Device: " + device.name() + " (" + device.description() + ")");
    return device;
  }

  /** Skips the quick self-check, whose failure would hide the results of the full check. */
  public final Device openUnverifiedDevice(String name) {
    return Devices.openUnverified(
        name.toLowerCase(Locale.ROOT),
        getThreadCount(),
        getMain().precision,
        getMain().console::reportDevice);
  }

  private int getThreadCount() {
    Limits.check("--threads", getMain().threadCount, MAX_THREADS);
    return getMain().threadCount;
  }

  /** Prints a line of the result, unless JSON was asked for. */
  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  public final void printLine(String format, Object... values) {
    if (!getMain().json) {
      getMain().console.clearBar();
      getMain().resultStream.println(String.format(Locale.ROOT, format, values));
    }
  }

  /** Prints the name of an output file, unless a collector's caller takes the output. */
  public final void printOutputPath(Path file) {
    if (getMain().collector == null || !StandardOutput.isDenotedBy(file)) {
      printLine("Wrote %s", file);
    }
  }

  /** Passes the result to the collector, or else prints it if JSON was asked for. */
  public final void printJson(JsonBuilder result) {
    ResultCollector collector = getMain().collector;
    if (collector != null) {
      collector.setSummary(result);
    } else if (getMain().json) {
      getMain().console.clearBar();
      getMain().resultStream.println(result.text());
    }
  }
}
