package tempograph.cli;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tempograph.compute.Device;
import tempograph.io.AtomicFileWriter;
import tempograph.io.GraphFormat;
import tempograph.io.JsonBuilder;
import tempograph.io.Progress;
import tempograph.report.SeriesReport;
import tempograph.series.BacktestOptions;
import tempograph.series.FitOptions;
import tempograph.series.Forecast;
import tempograph.series.Panel;
import tempograph.series.SeriesModel;
import tempograph.series.Truth;

/** The demo's second half: series with a known network. */
final class SeriesDemo {
  private static final int SERIES_COUNT = 12;
  private static final int LAG_COUNT = 3;
  private static final int ROW_COUNT = 600;
  private static final int HORIZON = 10;
  private static final String TABLE = "demo-series.csv";
  private static final String MODEL = "demo-series.safetensors";
  private static final String GRAPH = "demo-series-graph.csv";
  private static final String FORECAST = "demo-series-forecast.csv";
  private static final String REPORT = "demo-series.html";

  static final List<String> FILES = List.of(TABLE, MODEL, GRAPH, FORECAST, REPORT);

  private SeriesDemo() {}

  /** Prints how well the network is recovered, and returns the same counts as JSON. */
  static JsonBuilder run(Subcommand command, Device device, @Nullable Path outputDirectory) {
    command.printNotice(
        "Simulating %d series in a ring, in which each drives the next".formatted(SERIES_COUNT));
    long seed = command.getMain().seed;
    Truth truth = Truth.ring(SERIES_COUNT, LAG_COUNT);
    Panel panel = truth.simulate(ROW_COUNT, 0, seed);
    SeriesModel model =
        SeriesModel.fit(panel, FitOptions.DEFAULT, device, command.getMain().console);
    if (outputDirectory != null) {
      Forecast forecast = model.forecast(HORIZON, BacktestOptions.DEFAULT.level(), seed);
      AtomicFileWriter.write(outputDirectory.resolve(TABLE), panel::writeCsv);
      model.save(outputDirectory.resolve(MODEL));
      AtomicFileWriter.write(
          outputDirectory.resolve(GRAPH), out -> model.graph().write(out, GraphFormat.CSV));
      AtomicFileWriter.write(outputDirectory.resolve(FORECAST), forecast::writeCsv);
      var options = SeriesReport.Options.DEFAULT.withTitle("Demo: a ring of series").withSeed(seed);
      SeriesReport.of(model, panel, options, device, Progress.SILENT)
          .save(outputDirectory.resolve(REPORT));
      command.printNotice("Wrote %s in %s".formatted(String.join(", ", FILES), outputDirectory));
    }
    Truth.Recovery recovery = truth.recovery(model.graph());
    int lagCount = model.summary().lags();
    command.printLine(
        "%nSeries: chose %d lags (true: %d); found %d of %d true coefficients, and %d false",
        lagCount, LAG_COUNT, recovery.found(), truth.links().size(), recovery.invented());
    return new JsonBuilder()
        .put("lags", lagCount)
        .put("true_edges", truth.links().size())
        .put("found_edges", recovery.found())
        .put("false_edges", recovery.invented());
  }
}
