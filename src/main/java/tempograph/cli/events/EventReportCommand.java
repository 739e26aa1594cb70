package tempograph.cli.events;

import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import tempograph.cli.Subcommand;
import tempograph.cli.output.ReportOutput;
import tempograph.compute.Device;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.report.EventReport;
import tempograph.report.Report;

@Command(
    name = "report",
    description = "Write a page with the graphs, delays, incidents, anomalies, rates and scores.",
    footer = "%nOf the training log, only the test part is scored.")
public final class EventReportCommand extends Subcommand {
  @Mixin ModelLogParameters parameters = new ModelLogParameters();

  @Mixin ReportOutput output = new ReportOutput();

  @Override
  public Integer call() {
    output.checkWritable(parameters.modelFile, parameters.inputs);
    EventModel model = loadEventModel(parameters.modelFile);
    EventLog log = parameters.readLog(model, this::printNotice);
    output.checkWritable(parameters.modelFile, log.files());
    try (Device device = openDevice()) {
      Report report =
          EventReport.of(
              model, log, output.getTitle(parameters.inputs.getFirst()), device, getMain().console);
      output.write(this, report, device);
    }
    return ExitCode.OK;
  }
}
