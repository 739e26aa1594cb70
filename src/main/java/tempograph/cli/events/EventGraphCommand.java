package tempograph.cli.events;

import static tempograph.cli.output.ColumnType.BOOLEAN;
import static tempograph.cli.output.ColumnType.INTEGER;
import static tempograph.cli.output.ColumnType.NUMBER;
import static tempograph.cli.output.ColumnType.TEXT;
import static tempograph.cli.output.ColumnType.TEXT_OR_NUMBER;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tempograph.cli.PendingDevice;
import tempograph.cli.Subcommand;
import tempograph.cli.output.RowWriter;
import tempograph.cli.output.TableOutput;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.events.Graph;
import tempograph.io.GraphFormat;
import tempograph.io.JsonBuilder;

@Command(
    name = "graph",
    description = "Write who drives whom, when and after how long, as CSV, GraphML or DOT.")
@SuppressWarnings("NullAway.Init") // Picocli sets the required values.
public final class EventGraphCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "MODEL", description = "A trained model.")
  Path modelFile;

  @Parameters(
      index = "1..*",
      arity = "0..*",
      paramLabel = "INPUT",
      description = "The files of the log to measure; the training log by default.")
  List<Path> inputs = new ArrayList<>();

  @Option(
      names = "--all",
      description =
          "Every row of the CSV in GraphML or DOT too, and not only the significant edges.")
  boolean all;

  @Option(names = "--by-pair", description = "One row per pair of types, for the whole window.")
  boolean byPair;

  @Mixin TableOutput output = new TableOutput();

  @Mixin ModelInputOptions inputOptions = new ModelInputOptions();

  @Override
  public Integer call() {
    inputOptions.checkRangeHasInput(inputs);
    output.checkWritable(modelFile, inputs);
    GraphFormat format = output.file == null ? GraphFormat.CSV : GraphFormat.of(output.file);
    EventModel model = loadEventModel(modelFile);
    Graph graph = byPair ? resolveGraph(model).byPair() : resolveGraph(model);
    var result = new JsonBuilder().put("intervals", graph.intervals()).put("unit", model.unit());
    if (graph.measured()) {
      long significant = graph.edges().stream().filter(Graph.Edge::significant).count();
      printNotice("%,d of %,d edges are significant".formatted(significant, graph.edges().size()));
      result.put("significant", significant);
    } else {
      printNotice("This model holds no test of its edges; name its log as INPUT to measure them");
    }
    boolean significantOnly = format != GraphFormat.CSV && !all && graph.measured();
    output.write(
        this,
        out -> graph.write(out, format, significantOnly),
        result,
        "edges",
        createEdgeWriter(graph.measured()),
        () -> graph.edges().stream().filter(edge -> edge.significant() || !significantOnly));
    return ExitCode.OK;
  }

  private Graph resolveGraph(EventModel model) {
    if (inputs.isEmpty() || !model.hasGraph()) {
      return model.graph();
    }
    try (var pending = new PendingDevice(this)) {
      EventLog log = inputOptions.read(model, inputs, this::printNotice);
      output.checkWritable(modelFile, log.files());
      return model.graphWithProgress(log, pending.awaitDevice(), getMain().console);
    }
  }

  private static RowWriter<Graph.Edge> createEdgeWriter(boolean measured) {
    return new RowWriter<Graph.Edge>()
        .addColumn("interval", INTEGER, Graph.Edge::interval)
        .addColumn("from", TEXT_OR_NUMBER, Graph.Edge::from)
        .addColumn("to", TEXT_OR_NUMBER, Graph.Edge::to)
        .addColumn("source", TEXT, Graph.Edge::source)
        .addColumn("target", TEXT, Graph.Edge::target)
        .addColumn("probability", NUMBER, edge -> omitNaN(edge.probability()))
        .addColumn("strength", NUMBER, edge -> omitNaN(edge.strength()))
        .addColumn("evidence", NUMBER, edge -> omitNaN(edge.evidence()))
        .addColumn("significant", BOOLEAN, edge -> measured ? edge.significant() : null)
        .addColumn("delay", NUMBER, edge -> omitNaN(edge.delay()))
        .addColumn("delay_q05", NUMBER, edge -> omitNaN(edge.delayQ05()))
        .addColumn("delay_q95", NUMBER, edge -> omitNaN(edge.delayQ95()));
  }

  private static @Nullable Double omitNaN(double value) {
    return Double.isNaN(value) ? null : value;
  }
}
