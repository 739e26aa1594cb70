package tempograph.cli.events;

import static tempograph.cli.output.ColumnType.INTEGER;
import static tempograph.cli.output.ColumnType.NUMBER;
import static tempograph.cli.output.ColumnType.TEXT;
import static tempograph.cli.output.ColumnType.TIME;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tempograph.cli.Subcommand;
import tempograph.cli.output.RowWriter;
import tempograph.cli.output.TableOutput;
import tempograph.compute.Device;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.events.Explanation;
import tempograph.events.Explanation.Event;
import tempograph.events.Explanation.Incident;
import tempograph.io.AtomicFileWriter;
import tempograph.io.InputException;
import tempograph.io.JsonBuilder;
import tempograph.io.StandardOutput;
import tempograph.io.TextUtils;

@Command(
    name = "explain",
    description = "Write each event's most probable parent and its root cause.",
    footer = "%nRows count the data rows of the input from 1. A root has no parent_row.")
public final class EventExplainCommand extends Subcommand {
  @Mixin ModelLogParameters parameters = new ModelLogParameters();

  @Mixin TableOutput output = new TableOutput();

  @Option(
      names = "--incidents",
      paramLabel = "FILE",
      description = "Also write a CSV row for each root, with its type, span and size.")
  @Nullable Path incidentsFile;

  @Override
  public Integer call() {
    checkOutputs(parameters.inputs);
    EventModel model = loadEventModel(parameters.modelFile);
    EventLog log = parameters.readLog(model, this::printNotice);
    checkOutputs(log.files());
    try (Device device = openDevice()) {
      Explanation explanation = model.explain(log, device, this::printNotice);
      var result =
          new JsonBuilder()
              .put("roots", explanation.incidents().size())
              .put("unit", model.unit())
              .put("device", device.name());
      writeIncidents(explanation.incidents());
      result.put("incidents_output", Objects.toString(incidentsFile, null));
      writeEvents(explanation.events(), result);
    }
    return ExitCode.OK;
  }

  private void checkOutputs(List<Path> inputs) {
    output.checkWritable(parameters.modelFile, inputs);
    if (incidentsFile == null) {
      return;
    }
    Path eventsFile = output.file == null ? StandardOutput.PATH : output.file;
    if (incidentsFile
        .toAbsolutePath()
        .normalize()
        .equals(eventsFile.toAbsolutePath().normalize())) {
      throw new InputException("--incidents and -o need different files");
    }
    AtomicFileWriter.check(
        incidentsFile, Stream.concat(Stream.of(parameters.modelFile), inputs.stream()).toList());
  }

  private void writeEvents(List<Event> events, JsonBuilder result) {
    new RowWriter<Event>()
        .addColumn("row", INTEGER, Event::row)
        .addColumn("sequence", TEXT, Event::sequence)
        .addColumn("time", TIME, Event::time)
        .addColumn("type", TEXT, Event::type)
        .addColumn("parent_row", INTEGER, Event::parentRow)
        .addColumn(
            "parent_probability",
            NUMBER,
            event -> Double.isNaN(event.parentProbability()) ? null : event.parentProbability())
        .addColumn("root_row", INTEGER, Event::rootRow)
        .write(
            this,
            output.file,
            "events",
            sink -> {
              events.forEach(sink);
              return result;
            });
  }

  private void writeIncidents(List<Incident> incidents) {
    RowWriter<Incident> writer =
        new RowWriter<Incident>("incidents")
            .addColumn("root_row", INTEGER, Incident::rootRow)
            .addColumn("sequence", TEXT, Incident::sequence)
            .addColumn("type", TEXT, Incident::type)
            .addColumn("from", TIME, Incident::from)
            .addColumn("to", TIME, Incident::to)
            .addColumn("span", NUMBER, Incident::span)
            .addColumn("size", INTEGER, Incident::size);
    if (writer.hasDestination(this, incidentsFile)) {
      writer.write(
          this,
          incidentsFile,
          sink -> {
            incidents.forEach(sink);
            return incidents;
          });
    }
    if (incidentsFile != null) {
      printNotice(
          "Wrote %s to %s"
              .formatted(TextUtils.formatCount(incidents.size(), "incident"), incidentsFile));
    }
  }
}
