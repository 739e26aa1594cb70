package tempograph.cli.events;

import static tempograph.cli.output.ColumnType.INTEGER;
import static tempograph.cli.output.ColumnType.NUMBER;
import static tempograph.cli.output.ColumnType.TEXT;
import static tempograph.cli.output.ColumnType.TIME;

import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tempograph.cli.Subcommand;
import tempograph.cli.output.RowWriter;
import tempograph.cli.output.TableOutput;
import tempograph.compute.Device;
import tempograph.events.Anomaly;
import tempograph.events.AnomalyOptions;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.io.JsonBuilder;

@Command(
    name = "anomalies",
    description = "List the bursts, silences and new types of a log, most anomalous first.",
    footer = "%nA row without a type concerns all types of its sequence together.")
public final class EventAnomaliesCommand extends Subcommand {
  @Mixin ModelLogParameters parameters = new ModelLogParameters();

  @Mixin TableOutput output = new TableOutput();

  @Option(
      names = "--threshold",
      paramLabel = "P",
      description = "The largest p-value to list, for the log as a whole; 0.05 by default.")
  double threshold = AnomalyOptions.DEFAULT.threshold();

  @Override
  public Integer call() {
    var options = new AnomalyOptions(threshold, getMain().seed);
    output.checkWritable(parameters.modelFile, parameters.inputs);
    EventModel model = loadEventModel(parameters.modelFile);
    EventLog log = parameters.readLog(model, this::printNotice);
    output.checkWritable(parameters.modelFile, log.files());
    try (Device device = openDevice()) {
      new RowWriter<Anomaly>()
          .addColumn("sequence", TEXT, Anomaly::sequence)
          .addColumn("type", TEXT, Anomaly::type)
          .addColumn("from", TIME, Anomaly::from)
          .addColumn("to", TIME, Anomaly::to)
          .addColumn("kind", TEXT, anomaly -> anomaly.kind().name().toLowerCase(Locale.ROOT))
          .addColumn("observed", INTEGER, Anomaly::observed)
          .addColumn("expected", NUMBER, Anomaly::expected)
          .addColumn("p_value", NUMBER, Anomaly::pValue)
          .write(
              this,
              output.file,
              "anomalies",
              sink -> {
                model.findAnomalies(log, options, device, this::printNotice).forEach(sink);
                return new JsonBuilder()
                    .put("events", log.events())
                    .put("threshold", threshold)
                    .put("device", device.name());
              });
    }
    return ExitCode.OK;
  }
}
