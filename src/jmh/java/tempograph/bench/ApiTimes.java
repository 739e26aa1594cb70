package tempograph.bench;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.io.Reader;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tempograph.compute.Device;
import tempograph.compute.Devices;
import tempograph.events.AnomalyOptions;
import tempograph.events.AssessOptions;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.events.LookAhead;
import tempograph.events.Metric;
import tempograph.events.Progress;
import tempograph.events.ReadOptions;
import tempograph.events.StepPrediction;
import tempograph.events.TrainOptions;
import tempograph.events.Trials;
import tempograph.events.Variant;
import tempograph.events.WindowOptions;
import tempograph.report.EventReport;
import tempograph.report.SeriesReport;
import tempograph.series.Backtest;
import tempograph.series.BacktestOptions;
import tempograph.series.FitOptions;
import tempograph.series.Impulses;
import tempograph.series.Panel;
import tempograph.series.SeriesModel;
import tempograph.series.Study;
import tempograph.series.Truth;

/**
 * Times the public API's call behind each command of {@code benchmarks/suite/commands.py}, which
 * writes the inputs. A call reads its files, as the command does, and keeps its result in memory.
 */
public final class ApiTimes {
  private static final tempograph.io.Progress SILENT = tempograph.io.Progress.SILENT;
  private static final TrainOptions DAILY =
      TrainOptions.DEFAULT.withWindows(WindowOptions.DEFAULT.withWindow("day"));
  private static final TrainOptions BRIEF = DAILY.withEpochs(1);
  private static final int HORIZON = 14;

  /** How much longer a command is repeated on its first input, while Java still compiles it. */
  private static final int WARM_UP_FACTOR = 5;

  private final Path folder;
  private final Device device;
  private final Properties size = new Properties();

  private ApiTimes(Path folder, Device device) throws IOException {
    this.folder = folder;
    this.device = device;
    try (Reader reader = Files.newBufferedReader(folder.resolve("size.properties"))) {
      size.load(reader);
    }
  }

  /** Takes the seconds for which to repeat a call, and then pairs of a folder and a command. */
  public static void main(String[] arguments) throws IOException {
    long nanos = (long) (1e9 * Double.parseDouble(arguments[0]));
    var warmed = new HashSet<String>();
    try (Device device =
        Devices.open("cpu", Runtime.getRuntime().availableProcessors(), SILENT::notice)) {
      for (int next = 1; next < arguments.length; next += 2) {
        var times = new ApiTimes(Path.of(arguments[next]), device);
        String command = arguments[next + 1];
        times.time(command, warmed.add(command) ? WARM_UP_FACTOR * nanos : nanos);
      }
    }
  }

  /** Prints the best time, and the mean CPU time, whose clock is too coarse for one short call. */
  private void time(String command, long nanos) {
    var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    Supplier<Object> call = call(command);
    long cpuAtStart = system.getProcessCpuTime();
    long end = System.nanoTime() + nanos;
    long best = Long.MAX_VALUE;
    int calls = 0;
    do {
      long started = System.nanoTime();
      var _ = call.get();
      best = Math.min(best, System.nanoTime() - started);
      calls++;
    } while (System.nanoTime() < end);
    System.out.printf(
        Locale.ROOT,
        "{\"size\": \"%s\", \"command\": \"%s\", \"api_milliseconds\": %f,"
            + " \"api_cpu_milliseconds\": %f}%n",
        folder,
        command,
        1e-6 * best,
        1e-6 * (system.getProcessCpuTime() - cpuAtStart) / calls);
  }

  private Supplier<Object> call(String command) {
    TrainOptions training = size.containsKey("epochs") ? DAILY.withEpochs(number("epochs")) : DAILY;
    var whole = new AssessOptions(EnumSet.complementOf(EnumSet.of(Metric.RATES)), true);
    LookAhead hours = LookAhead.DEFAULT.withHorizon("6h");
    FitOptions fit =
        FitOptions.DEFAULT.withTransform(FitOptions.Transform.NONE).withLags(number("lags"));
    BacktestOptions refits = BacktestOptions.DEFAULT.withRefit(60).withHorizon(7);
    var study = new Study.Options(number("rows"), 20, 0, 0);
    return switch (command) {
      case "events train" -> () -> EventModel.train(log(), training, device, Progress.SILENT);
      case "events train --model hawkes" ->
          () -> EventModel.train(log(), DAILY.withVariant(Variant.HAWKES), device, Progress.SILENT);
      case "events update" -> () -> events().update(readLog("later.csv"), device, Progress.SILENT);
      case "events explain" ->
          () -> List.copyOf(events().explain(log(), device, SILENT::notice).events());
      case "events anomalies" ->
          () ->
              events()
                  .findAnomalies(
                      readLog("later.csv"), AnomalyOptions.DEFAULT, device, SILENT::notice);
      case "events embed" -> () -> events().embed(log(), device, SILENT::notice);
      case "events predict --next" -> this::predictNextEvents;
      case "events evaluate" -> () -> events().assess(log(), whole, device, SILENT::notice);
      case "events graph" -> () -> events().graph(log(), device, SILENT::notice);
      case "events predict" ->
          () -> events().predict(log(), LookAhead.DEFAULT, device, SILENT::notice);
      case "events predict --horizon" ->
          () -> events().predict(log(), hours, device, SILENT::notice);
      case "events simulate" -> () -> events().simulate(number("windows"), 0, device, _ -> {});
      case "events compare" ->
          () -> run(Trials.toCompare(log(), BRIEF, List.of(Variant.values()), 1, SILENT::notice));
      case "events search" -> () -> run(Trials.toSearch(log(), widths(), 1, SILENT::notice));
      case "events report" ->
          () -> EventReport.of(events(), log(), "Log", device, Progress.SILENT).html();
      case "series fit" -> () -> SeriesModel.fit(panel(), fit, device, SILENT);
      case "series fit --lags auto" ->
          () ->
              SeriesModel.fit(
                  panel(),
                  FitOptions.DEFAULT.withTransform(FitOptions.Transform.NONE),
                  device,
                  SILENT);
      case "series fit --transform auto" ->
          () -> SeriesModel.fit(panel(), FitOptions.DEFAULT, device, SILENT);
      case "series forecast --quantiles" ->
          () ->
              SeriesModel.load(folder.resolve("ensemble.safetensors"))
                  .forecast(HORIZON, 0.9, List.of(0.1, 0.9), 0);
      case "series forecast" -> () -> series().forecast(HORIZON, 0.9, 0);
      case "series backtest" -> () -> Backtest.run(panel(), fit, refits, device, SILENT);
      case "series graph" -> () -> series().graph().edges().toList();
      case "series impulse" ->
          () -> series().impulses(HORIZON, Impulses.Shock.GENERALIZED).responses().toList();
      case "series spillover" -> () -> series().spillover(HORIZON);
      case "series simulate" -> () -> series().simulate(number("rows"), 0);
      case "series study" ->
          () -> Study.run(Truth.read(folder.resolve("truth.csv")), fit, study, device, SILENT);
      case "series report" ->
          () ->
              SeriesReport.of(series(), panel(), SeriesReport.Options.DEFAULT, device, SILENT)
                  .html();
      default -> throw new IllegalArgumentException("No call is known for " + command);
    };
  }

  private List<StepPrediction> predictNextEvents() {
    var rows = new ArrayList<StepPrediction>();
    events().predictNext(log(), 5, LookAhead.DEFAULT, device, Progress.SILENT, rows::add);
    return rows;
  }

  private static List<Trials.Candidate> widths() {
    return Stream.of(16, 24)
        .map(hidden -> new Trials.Candidate("hidden " + hidden, BRIEF.withHidden(hidden)))
        .toList();
  }

  private Object run(Trials trials) {
    return trials.summarise(trials.runAll(device, Progress.SILENT));
  }

  private int number(String name) {
    return Integer.parseInt(size.getProperty(name));
  }

  private EventLog log() {
    return readLog("log.csv");
  }

  private EventLog readLog(String fileName) {
    return EventLog.read(folder.resolve(fileName), ReadOptions.DEFAULT, SILENT::notice);
  }

  private EventModel events() {
    return EventModel.load(folder.resolve("events.safetensors"));
  }

  private Panel panel() {
    return Panel.read(
        folder.resolve("table.csv"), tempograph.series.ReadOptions.DEFAULT, SILENT::notice);
  }

  private SeriesModel series() {
    return SeriesModel.load(folder.resolve("series.safetensors"));
  }
}
