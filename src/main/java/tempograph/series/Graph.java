package tempograph.series;

import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.io.GraphFormat;
import tempograph.io.TextUtils;
import tempograph.series.data.DesignMatrix;
import tempograph.series.forecast.FittedModel;
import tempograph.series.var.IntegratedNetwork;
import tempograph.series.var.StationaryForm;
import tempograph.series.vbnar.FitResult;
import tempograph.series.vbnar.Posterior;

/** Which series drive which, at which lag. Immutable. */
public final class Graph {
  /**
   * What a rise of 1 in {@code source} adds to {@code target}, {@code lag} rows later.
   *
   * @param coefficient its expected value, in the units of the two series' {@link SeriesForm}
   * @param probability the posterior probability that it is nonzero
   */
  public record Edge(
      int lag, String source, String target, double coefficient, double probability) {}

  private static final double PROBABILITY_SCALE = 1e6;
  private static final List<String> COLUMNS =
      List.of("lag", "source", "target", "coefficient", "probability");
  private static final List<String> TYPES = List.of("int", "string", "string", "double", "double");

  private final List<String> nodes;
  private final FitResult fitResult;
  private final boolean includesUnselected;

  /** The error corrections, by the coefficient index of their source and target at lag 1. */
  private final Map<Integer, StationaryForm.ErrorCorrection> corrections = new HashMap<>();

  Graph(DesignMatrix design, FittedModel model, boolean includesUnselected) {
    fitResult = model.fitResult();
    nodes = fitResult.networkColumns().stream().map(design.panel.series()::get).toList();
    this.includesUnselected = includesUnselected;
    List<StationaryForm> forms =
        model.getNetwork(design).map(IntegratedNetwork::forms).orElse(List.of());
    for (int target = 0; target < forms.size(); target++) {
      StationaryForm.ErrorCorrection correction = forms.get(target).correction();
      if (correction != null) {
        corrections.put(correction.source() * nodes.size() + target, correction);
      }
    }
  }

  /** The series in the network. */
  public List<String> nodes() {
    return nodes;
  }

  /**
   * The standard deviation of the noise of one of the {@link #nodes}. A coefficient times its
   * source's, over its target's, has no unit.
   */
  public double noise(int node) {
    return Math.sqrt(
        Objects.requireNonNull(fitResult.posterior()).noise()[node * nodes.size() + node]);
  }

  /** By lag, source and target. The stream is lazy, since there may be millions. */
  public Stream<Edge> edges() {
    Posterior posterior = fitResult.posterior();
    if (posterior == null) {
      return Stream.empty();
    }
    int firstLagEnd = nodes.size() * nodes.size();
    return IntStream.range(0, posterior.mean().length)
        .filter(index ->
            includesUnselected
                || posterior.edgeProbabilities()[index] > Posterior.SELECTION_THRESHOLD
                || (index < firstLagEnd && corrections.containsKey(index)))
        .mapToObj(index -> createEdge(posterior, index));
  }

  private Edge createEdge(Posterior posterior, int index) {
    int nodeCount = nodes.size();
    StationaryForm.ErrorCorrection correction = corrections.get(index);
    double probability =
        Math.max(
            posterior.edgeProbabilities()[index],
            correction == null ? 0 : correction.probability());
    return new Edge(
        1 + index / (nodeCount * nodeCount),
        nodes.get(index / nodeCount % nodeCount),
        nodes.get(index % nodeCount),
        posterior.mean()[index] + (correction == null ? 0 : correction.sourceWeight()),
        Math.rint(probability * PROBABILITY_SCALE) / PROBABILITY_SCALE);
  }

  /** Writes the graph, and leaves the stream open. */
  public void write(OutputStream out, GraphFormat format) throws IOException {
    Iterable<List<String>> rows = () -> edges().map(Graph::formatRow).iterator();
    format.write(out, new GraphFormat.Edges(nodes, COLUMNS, TYPES, rows));
  }

  private static List<String> formatRow(Edge edge) {
    return List.of(
        Integer.toString(edge.lag),
        edge.source,
        edge.target,
        TextUtils.formatCompact(edge.coefficient, 8),
        TextUtils.formatPlain(edge.probability, 6));
  }
}
