package tempograph.events;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.events.data.PreprocessingConfig;
import tempograph.events.graph.DelayQuantiles;
import tempograph.events.graph.EdgeTable;
import tempograph.io.AtomicFileWriter;
import tempograph.io.GraphFormat;
import tempograph.io.LazyList;
import tempograph.io.TextUtils;

/** The directed influence between types in each interval of the window. Immutable. */
public final class Graph {
  /**
   * What {@code source} does to {@code target}. An unknown number is NaN, and no edge is
   * significant in a graph that is not {@link #measured}.
   *
   * @param interval from 1
   * @param from where the interval begins: a clock time, or an offset in the model's unit
   * @param probability the model's probability that the edge exists
   * @param strength the target's events that one event of the source triggers directly
   * @param evidence the target's log-likelihood that is lost without the edge, per source's event
   * @param significant whether the edge passes the model's significance test
   * @param delayQuantiles of the delay until a triggered event, in the model's unit, at 0.5 %, at
   *     each multiple of 5 % from 5 to 95, and at 99.5 %; empty if unknown
   */
  public record Edge(
      int interval,
      String from,
      String to,
      String source,
      String target,
      double probability,
      double strength,
      double evidence,
      boolean significant,
      List<Double> delayQuantiles) {
    /** An edge whose delay is unknown. */
    public Edge(
        int interval,
        String from,
        String to,
        String source,
        String target,
        double probability,
        double strength,
        double evidence,
        boolean significant) {
      this(
          interval,
          from,
          to,
          source,
          target,
          probability,
          strength,
          evidence,
          significant,
          List.of());
    }

    /** The median delay. */
    public double delay() {
      return getDelayQuantile(DelayQuantiles.COUNT / 2);
    }

    public double delayQ05() {
      return getDelayQuantile(1);
    }

    public double delayQ95() {
      return getDelayQuantile(DelayQuantiles.COUNT - 2);
    }

    private double getDelayQuantile(int index) {
      return delayQuantiles.isEmpty() ? Double.NaN : delayQuantiles.get(index);
    }
  }

  private static final List<String> HEADER =
      List.of(
          "interval",
          "from",
          "to",
          "source",
          "target",
          "probability",
          "strength",
          "evidence",
          "significant",
          "delay",
          "delay_q05",
          "delay_q95");
  private static final List<String> KINDS =
      List.of(
          "int", "string", "string", "string", "string", "double", "double", "double", "boolean",
          "double", "double", "double");
  private static final double PRECISION = 1e6;

  /** With more types, a drawing leaves out those that have no edge. */
  private static final int MAX_TYPES_WITH_ISOLATED_NODES = 256;

  private final List<String> types;
  private final List<String> boundaries;
  private final EdgeTable table;

  Graph(List<String> types, PreprocessingConfig preprocessing, EdgeTable table) {
    this(
        types,
        IntStream.rangeClosed(0, table.getIntervalCount())
            .mapToObj(i -> preprocessing.formatBoundary(i, table.getIntervalCount()))
            .toList(),
        table);
  }

  private Graph(List<String> types, List<String> boundaries, EdgeTable table) {
    this.types = types;
    this.boundaries = boundaries;
    this.table = table;
  }

  public List<String> types() {
    return types;
  }

  /**
   * False for a stored graph whose edges were not tested: that of a VAETPP model of many types, or
   * of an early format version.
   */
  public boolean measured() {
    return table.isTested();
  }

  public int intervals() {
    return boundaries.size() - 1;
  }

  /**
   * This graph with the whole window as its one interval. Strength, evidence and delays cover all
   * events of the source. A pair has its largest probability, and is significant if it is so in any
   * interval.
   */
  public Graph byPair() {
    return new Graph(types, List.of(boundaries.getFirst(), boundaries.getLast()), table);
  }

  /**
   * The same pairs of different types in every interval, by interval, source and target. VAETPP has
   * all pairs. A Hawkes model has the significant ones, and up to 1,000 more.
   */
  public List<Edge> edges() {
    int pairCount = table.getPairCount();
    return new LazyList<>(
        intervals() * pairCount, index -> createEdge(index / pairCount, index % pairCount));
  }

  private Edge createEdge(int interval, int pair) {
    EdgeTable.Row row =
        intervals() < table.getIntervalCount()
            ? table.mergeIntervals(pair)
            : table.getRow(interval, pair);
    return new Edge(
        interval + 1,
        boundaries.get(interval),
        boundaries.get(interval + 1),
        types.get(row.source()),
        types.get(row.target()),
        roundValue(row.probability()),
        roundValue(row.strength()),
        roundValue(row.evidence()),
        row.significant(),
        row.delays().values());
  }

  /** Adding zero turns -0.0 into 0.0. */
  private static double roundValue(double value) {
    return Math.rint(value * PRECISION) / PRECISION + 0.0;
  }

  /** Writes the edges as CSV, atomically. */
  public void writeCsv(Path file) {
    AtomicFileWriter.write(file, this::writeCsv);
  }

  /** Writes the edges as CSV, and leaves the stream open. */
  public void writeCsv(OutputStream out) throws IOException {
    write(out, GraphFormat.CSV, false);
  }

  /** Writes all the edges or the significant ones, and leaves the stream open. */
  public void write(OutputStream out, GraphFormat format, boolean significantOnly)
      throws IOException {
    List<String> nodes = types;
    if (format != GraphFormat.CSV && types.size() > MAX_TYPES_WITH_ISOLATED_NODES) {
      Set<String> endpoints =
          streamEdges(significantOnly)
              .flatMap(edge -> Stream.of(edge.source, edge.target))
              .collect(Collectors.toSet());
      nodes = types.stream().filter(endpoints::contains).toList();
    }
    Iterable<List<String>> rows =
        () -> streamEdges(significantOnly).map(this::formatCells).iterator();
    format.write(out, new GraphFormat.Edges(nodes, HEADER, KINDS, rows));
  }

  private Stream<Edge> streamEdges(boolean significantOnly) {
    return edges().stream().filter(edge -> edge.significant || !significantOnly);
  }

  private List<String> formatCells(Edge edge) {
    return List.of(
        Integer.toString(edge.interval),
        edge.from,
        edge.to,
        edge.source,
        edge.target,
        formatNumber(edge.probability),
        formatNumber(edge.strength),
        formatNumber(edge.evidence),
        measured() ? Boolean.toString(edge.significant) : "",
        formatNumber(edge.delay()),
        formatNumber(edge.delayQ05()),
        formatNumber(edge.delayQ95()));
  }

  private static String formatNumber(double value) {
    return Double.isNaN(value) ? "" : TextUtils.formatPlain(value, 6);
  }
}
