package tempograph.cli.series;

import static tempograph.cli.output.ColumnType.INTEGER;
import static tempograph.cli.output.ColumnType.NUMBER;
import static tempograph.cli.output.ColumnType.TEXT;

import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tempograph.cli.Subcommand;
import tempograph.cli.output.RowWriter;
import tempograph.cli.output.TableOutput;
import tempograph.io.GraphFormat;
import tempograph.io.JsonBuilder;
import tempograph.series.Graph;
import tempograph.series.SeriesModel;

@Command(name = "graph", description = "Write who drives whom at each lag, as CSV, GraphML or DOT.")
@SuppressWarnings("NullAway.Init") // Picocli sets the required values.
public final class SeriesGraphCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "MODEL", description = "A fitted model.")
  Path modelFile;

  @Option(names = "--all", description = "Every coefficient, and not only the selected ones.")
  boolean all;

  @Mixin TableOutput output = new TableOutput();

  @Override
  public Integer call() {
    output.checkWritable(modelFile, List.of());
    GraphFormat format = output.file == null ? GraphFormat.CSV : GraphFormat.of(output.file);
    SeriesModel model = loadSeriesModel(modelFile);
    Graph graph = all ? model.fullGraph() : model.graph();
    JsonBuilder result =
        new JsonBuilder()
            .put("series", graph.nodes())
            .put("forms", SeriesFitCommand.toJson(model.forms()));
    output.write(
        this, out -> graph.write(out, format), result, "edges", createEdgeWriter(), graph::edges);
    return ExitCode.OK;
  }

  private static RowWriter<Graph.Edge> createEdgeWriter() {
    return new RowWriter<Graph.Edge>()
        .addColumn("lag", INTEGER, Graph.Edge::lag)
        .addColumn("source", TEXT, Graph.Edge::source)
        .addColumn("target", TEXT, Graph.Edge::target)
        .addColumn("coefficient", NUMBER, Graph.Edge::coefficient)
        .addColumn("probability", NUMBER, Graph.Edge::probability);
  }
}
