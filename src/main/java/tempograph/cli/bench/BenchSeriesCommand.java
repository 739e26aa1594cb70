package tempograph.cli.bench;

import static tempograph.cli.output.TextTable.formatNumber;

import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tempograph.cli.series.SeriesModelOptions;
import tempograph.compute.Device;
import tempograph.io.InputException;
import tempograph.io.JsonBuilder;
import tempograph.series.FitBenchmark;
import tempograph.series.FitOptions;
import tempograph.series.Truth;

@Command(
    name = "series",
    description = "Time whole fits of the series model.",
    footer = "%nLists of sizes are timed in every combination: --series 20,50 --lags 2,10")
public final class BenchSeriesCommand extends BenchCommand {
  @Option(names = "--series", split = ",", paramLabel = "N", description = "50 by default.")
  @Nullable List<Integer> series;

  @Option(
      names = "--truth",
      paramLabel = "FILE",
      description = "Simulate from these coefficients, and not from a ring of --series.")
  @Nullable Path truthFile;

  @Option(names = "--rows", split = ",", paramLabel = "T", description = "701 by default.")
  List<Integer> rows = List.of(701);

  @Mixin SeriesModelOptions modelOptions = new SeriesModelOptions("10");

  @Option(
      names = "--problems",
      split = ",",
      paramLabel = "N",
      description = "Fits that run at once; 1 by default.")
  List<Integer> problems = List.of(1);

  private @Nullable Truth fileTruth;
  private FitOptions options = FitOptions.DEFAULT;

  @Override
  SequencedMap<String, List<Integer>> getSizes() {
    if (truthFile != null) {
      if (series != null) {
        throw new InputException("--truth has its own series, so leave out --series");
      }
      fileTruth = Truth.read(truthFile);
      series = List.of(fileTruth.series().size());
    }
    var sizes = new LinkedHashMap<String, List<Integer>>();
    sizes.put("series", Objects.requireNonNullElse(series, List.of(50)));
    sizes.put("lags", Stream.of(modelOptions.lags.split(",")).map(this::readOptions).toList());
    sizes.put("rows", rows);
    sizes.put("problems", problems);
    return sizes;
  }

  /** Parses the model options with {@code lags}, and returns the lag count. */
  private int readOptions(String lags) {
    modelOptions.lags = lags;
    options = modelOptions.toFitOptions();
    if (options.lags() == FitOptions.AUTO) {
      throw new InputException("a benchmark needs a number of --lags");
    }
    return options.lags();
  }

  @Override
  List<String> getHeadings() {
    return List.of("seconds per fit", "sweeps");
  }

  @Override
  Timing measure(Map<String, Integer> shape, Duration duration, JsonBuilder result) {
    FitOptions fit = options.withLags(getSize(shape, "lags"));
    Truth truth = fileTruth != null ? fileTruth : Truth.ring(getSize(shape, "series"), fit.lags());
    int fitCount = getSize(shape, "problems");
    var job =
        new FitBenchmark.Job(
            truth, getSize(shape, "rows"), fit.lags(), fit.grouping(), fitCount, getMain().seed);
    try (Device device = openDevice(fit, fitCount, truth.series().size(), /* tiny= */ false)) {
      FitBenchmark benchmark = FitBenchmark.run(job, device, duration);
      putDevice(device, result)
          .put("grouping", fit.grouping().kind())
          .put("seconds_per_fit", benchmark.secondsPerFit())
          .put("sweeps", benchmark.sweeps());
      String time = formatNumber("%.4f", benchmark.secondsPerFit());
      String sweeps = formatNumber("%.1f", benchmark.sweeps());
      return new Timing(
          device.name(),
          List.of(time, sweeps),
          time + " seconds per fit, with " + sweeps + " sweeps");
    }
  }
}
