package tempograph.cli.series;

import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tempograph.cli.Subcommand;
import tempograph.cli.output.ReportOutput;
import tempograph.compute.Device;
import tempograph.report.SeriesReport;
import tempograph.series.Panel;
import tempograph.series.SeriesModel;

@Command(name = "report", description = "Write a page with the network, forecasts and a backtest.")
@SuppressWarnings("NullAway.Init") // Picocli sets the required values.
public final class SeriesReportCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "MODEL", description = "A fitted model.")
  Path modelFile;

  @Parameters(index = "1", paramLabel = "INPUT", description = "The table to test on and continue.")
  Path input;

  @Mixin ReportOutput output = new ReportOutput();

  @Option(
      names = "--horizon",
      paramLabel = "H",
      description = "The rows to forecast; ${DEFAULT-VALUE} by default.")
  int horizon = SeriesReport.Options.DEFAULT.horizon();

  @Option(
      names = "--level",
      paramLabel = "X",
      description = "The chance that a band holds its value; ${DEFAULT-VALUE} by default.")
  double level = SeriesReport.Options.DEFAULT.level();

  @Override
  public Integer call() {
    output.checkWritable(modelFile, List.of(input));
    var options = new SeriesReport.Options(output.getTitle(input), horizon, level, getMain().seed);
    SeriesModel model = loadSeriesModel(modelFile);
    Panel panel = model.read(input, this::printNotice);
    int seriesCount = panel.series().size();
    boolean tiny = model.options().isTiny(1, seriesCount, panel.rows());
    try (Device device = openDevice(model.options(), 1, seriesCount, tiny)) {
      output.write(this, SeriesReport.of(model, panel, options, device, getMain().console), device);
    }
    return ExitCode.OK;
  }
}
