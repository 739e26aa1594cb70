package tempograph.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import tempograph.cli.events.EventEvaluateCommand;
import tempograph.compute.Device;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.events.Explanation;
import tempograph.events.Graph;
import tempograph.events.KnownProcess;
import tempograph.events.KnownProcess.Event;
import tempograph.events.KnownProcess.Link;
import tempograph.events.Progress;
import tempograph.events.TrainOptions;
import tempograph.events.WindowOptions;
import tempograph.io.AtomicFileWriter;
import tempograph.io.CsvOutput;
import tempograph.io.InputException;
import tempograph.io.JsonBuilder;
import tempograph.io.StandardOutput;
import tempograph.report.EventReport;

@Command(
    name = "demo",
    description = "Simulate events and series with known graphs, and learn those.")
final class DemoCommand extends Subcommand {
  private static final int SEQUENCE_COUNT = 400;
  private static final int MAX_PRINTED_EVENTS = 10;
  private static final String LOG = "demo-events.csv";
  private static final String MODEL = "demo-events.safetensors";
  private static final String GRAPH = "demo-events-graph.csv";
  private static final String REPORT = "demo-events.html";
  private static final List<String> FILES = List.of(LOG, MODEL, GRAPH, REPORT);

  @Option(
      names = {"-o", "--output"},
      paramLabel = "DIR",
      description = "A folder in which to keep the data, the models, the graphs and the reports.")
  @Nullable Path outputDirectory;

  @Override
  public Integer call() {
    if (outputDirectory != null) {
      createOutputDirectory(outputDirectory);
    }
    printNotice("Simulating alarms of four services, whose triggers change three times a day");
    List<Event> events = KnownProcess.simulate(SEQUENCE_COUNT, getMain().seed);
    WindowOptions windows =
        WindowOptions.DEFAULT
            .withWindow(Integer.toString(KnownProcess.WINDOW))
            .withIntervals(KnownProcess.INTERVALS);
    TrainOptions options = TrainOptions.DEFAULT.withWindows(windows).withSeed(getMain().seed);
    try (Device device = openDevice()) {
      EventLog log = KnownProcess.log(events);
      EventModel model = EventModel.train(log, options, device, getMain().console).model();
      if (outputDirectory != null) {
        saveFiles(outputDirectory, events, model);
        EventReport.of(model, log, "Demo: alarms of four services", device, Progress.SILENT)
            .save(outputDirectory.resolve(REPORT));
        printNotice("Wrote %s in %s".formatted(String.join(", ", FILES), outputDirectory));
      }
      JsonBuilder recovery = printRecovery(model);
      recovery.put("largest_incident", printLargestIncident(model.explain(log, device, _ -> {})));
      JsonBuilder result = new JsonBuilder().put("device", device.name()).put("events", recovery);
      printJson(result.put("series", SeriesDemo.run(this, device, outputDirectory)));
    }
    if (outputDirectory == null) {
      printNotice("With -o DIR, the demo also writes its data, its models and two reports");
    }
    return ExitCode.OK;
  }

  private static void createOutputDirectory(Path outputDirectory) {
    if (StandardOutput.isDenotedBy(outputDirectory)) {
      throw new InputException("the demo writes several files, so -o must be a directory, not -");
    }
    try {
      Files.createDirectories(outputDirectory);
    } catch (IOException e) {
      throw new InputException(
          outputDirectory + " cannot be made a directory; choose another with -o", e);
    }
    Stream.concat(FILES.stream(), SeriesDemo.FILES.stream())
        .forEach(name -> AtomicFileWriter.check(outputDirectory.resolve(name), List.of()));
  }

  private void saveFiles(Path outputDirectory, List<Event> events, EventModel model) {
    List<List<String>> rows =
        events.stream().map(e -> List.of("" + e.sequence(), "" + e.time(), e.type())).toList();
    AtomicFileWriter.write(
        outputDirectory.resolve(LOG),
        out -> CsvOutput.write(out, List.of("sequence", "time", "type"), rows));
    model.save(outputDirectory.resolve(MODEL));
    model.graph().writeCsv(outputDirectory.resolve(GRAPH));
  }

  private JsonBuilder printLargestIncident(Explanation explanation) {
    Explanation.Incident incident = explanation.incidents().getFirst();
    printLine(
        "%nThe largest incident has %d events, and its root cause is the %s alarm in row %d:",
        incident.size(), incident.type(), incident.rootRow());
    for (Explanation.TreeNode node : explanation.listTree(0, MAX_PRINTED_EVENTS)) {
      printLine(
          node.depth() == 0 ? "%s%s" : "%s%s, after %.2f hours",
          "  ".repeat(node.depth() + 1),
          node.event().type(),
          node.delay());
    }
    return new JsonBuilder()
        .put("root_row", incident.rootRow())
        .put("type", incident.type())
        .put("size", incident.size());
  }

  private JsonBuilder printRecovery(EventModel model) {
    Set<Link> truth = Set.copyOf(KnownProcess.LINKS);
    int truePositives = 0;
    int falsePositives = 0;
    printLine("%n%-7s %-20s %8s %6s  %s", "hours", "edge", "strength", "delay", "truth");
    for (Graph.Edge edge : model.graph().edges()) {
      boolean isTrueEdge = truth.contains(KnownProcess.linkOf(edge));
      boolean significant = edge.significant();
      truePositives += isTrueEdge && significant ? 1 : 0;
      falsePositives += !isTrueEdge && significant ? 1 : 0;
      if (isTrueEdge || significant) {
        printLine(
            "%-7s %-20s %8.2f %6.2f  %s",
            edge.from() + "-" + edge.to(),
            edge.source() + " -> " + edge.target(),
            edge.strength(),
            edge.delay(),
            isTrueEdge ? (significant ? "edge" : "edge, but missed") : "no edge");
      }
    }
    double auc = KnownProcess.auc(model.graph(), truth);
    printLine(
        "%nFound %d of %d true edges, and %d of the %d false ones; AUC %.3f",
        truePositives,
        truth.size(),
        falsePositives,
        model.graph().edges().size() - truth.size(),
        auc);
    printLine("The true median delay of each edge is %.2f hours", KnownProcess.MEDIAN_DELAY);
    printLine("Test %s", EventEvaluateCommand.formatSummary(model.provenance().test(), model));
    return new JsonBuilder()
        .put("true_edges", truth.size())
        .put("found_edges", truePositives)
        .put("false_edges", falsePositives)
        .put("auc", auc)
        .put("test", EventEvaluateCommand.toJson(model.provenance().test()));
  }
}
