package tempograph.series;

import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import tempograph.io.InputException;
import tempograph.io.NumberColumnParser;
import tempograph.io.TextUtils;
import tempograph.io.table.TableReader;
import tempograph.series.data.AlignedPanel;
import tempograph.series.var.Autoregression;
import tempograph.series.var.VarPredictor;

/** Known coefficients, from which to simulate. The series are named 1, 2 and so on. Immutable. */
@SuppressWarnings("serial") // The JDK's immutable lists are serializable.
public final class Truth implements Serializable {
  private static final long serialVersionUID = 1;

  /** A coefficient that is not zero. All three numbers count from 1. */
  public record Link(int lag, int source, int target, double coefficient) implements Serializable {}

  /**
   * How a graph compares with the truth.
   *
   * @param found the number of true positives
   * @param invented the number of false positives
   */
  public record Recovery(int found, int invented) {}

  private static final String[] COLUMNS = {"lag", "source", "target", "coefficient"};
  private static final int BURN_IN_ROWS = 500;

  private final List<Link> links;
  private final List<String> series;
  final Autoregression model;

  private Truth(List<Link> links, int seriesCount) {
    this.links = links.stream().filter(link -> link.coefficient != 0).toList();
    int lagCount = links.stream().mapToInt(Link::lag).max().orElse(1);
    Limits.checkSize(seriesCount, lagCount);
    series = IntStream.rangeClosed(1, seriesCount).mapToObj(Integer::toString).toList();
    var lagged = new double[lagCount * seriesCount * seriesCount];
    for (Link link : links) {
      lagged[((link.lag - 1) * seriesCount + link.source - 1) * seriesCount + link.target - 1] =
          link.coefficient;
    }
    model = new Autoregression(seriesCount, lagged, new double[seriesCount], new double[0]);
  }

  /** Reads a table with the columns {@code lag,source,target,coefficient}. */
  public static Truth read(Path file) {
    try (TableReader table = TableReader.open(file, List.of(COLUMNS))) {
      int[] columns = table.requireAll(COLUMNS);
      var coefficients = new NumberColumnParser(table);
      var keys = new ArrayList<List<Integer>>();
      var seen = new HashSet<List<Integer>>();
      while (table.next()) {
        List<Integer> key =
            IntStream.range(0, 3).mapToObj(i -> parsePositiveInt(table, columns[i])).toList();
        if (!coefficients.addAmount(columns[3], keys.size())) {
          throw table.error(
              "cannot read '%s' as a number".formatted(TextUtils.excerpt(table.cell(columns[3]))));
        }
        if (!seen.add(key)) {
          throw table.error("an earlier row has the same lag, source and target; keep one");
        }
        keys.add(key);
      }
      if (keys.isEmpty()) {
        throw new InputException(file + " has no coefficients");
      }
      double[] values = coefficients.finish();
      var links = new ArrayList<Link>();
      int seriesCount = 0;
      for (List<Integer> key : keys) {
        links.add(new Link(key.get(0), key.get(1), key.get(2), values[links.size()]));
        seriesCount = Math.max(seriesCount, Math.max(key.get(1), key.get(2)));
      }
      return new Truth(links, seriesCount);
    }
  }

  private static int parsePositiveInt(TableReader table, int column) {
    String cell = table.cell(column);
    if (!cell.matches("0*[1-9]\\d{0,8}([.,]0+)?")) {
      throw table.error("'%s' is not a whole number from 1".formatted(TextUtils.excerpt(cell)));
    }
    return Integer.parseInt(cell.replaceFirst("[.,].*", ""));
  }

  /** A stable ring: each series follows its own last value, and drives the next at some lag. */
  public static Truth ring(int series, int lags) {
    InputException.checkRange("`series`", series, 2, Limits.SERIES_TIMES_LAGS);
    InputException.checkRange("`lags`", lags, 1, Limits.SERIES_TIMES_LAGS);
    var links = new ArrayList<Link>();
    for (int i = 0; i < series; i++) {
      links.add(new Link(1, i + 1, i + 1, 0.4));
      links.add(new Link(1 + i % lags, i + 1, (i + 1) % series + 1, i % 2 == 0 ? 0.3 : -0.3));
    }
    return new Truth(links, series);
  }

  public List<String> series() {
    return series;
  }

  public List<Link> links() {
    return links;
  }

  /**
   * Rows after a burn-in, with normal noise of variance 1.
   *
   * @param correlation of the noise of neighbours; series {@code d} apart have its {@code d}th
   *     power
   */
  public Panel simulate(int rows, double correlation, long seed) {
    InputException.checkRange("`rows`", rows, 1, Limits.VALUES / (series.size() + 10));
    if (!(Math.abs(correlation) < 1)) {
      throw new InputException("`correlation` must lie between -1 and 1, not " + correlation);
    }
    var random = new SplittableRandom(seed);
    double innovationScale = Math.sqrt(1 - correlation * correlation);
    var predictor = new VarPredictor(model);
    var values = new double[BURN_IN_ROWS + rows][];
    for (int row = 0; row < values.length; row++) {
      values[row] = predictor.computeLaggedEffects(values, row);
      double noise = 0;
      for (int i = 0; i < series.size(); i++) {
        noise = correlation * noise + (i == 0 ? 1 : innovationScale) * random.nextGaussian();
        values[row][i] += noise;
        if (!(Math.abs(values[row][i]) < AlignedPanel.MAX_MAGNITUDE)) {
          throw new InputException("the true model is explosive; make its coefficients smaller");
        }
      }
    }
    double[][] samples = Arrays.copyOfRange(values, BURN_IN_ROWS, values.length);
    return new Panel(AlignedPanel.of("the simulation", series, samples), ReadOptions.DEFAULT);
  }

  /** Compares the graph of a fit to rows from this truth. */
  public Recovery recovery(Graph graph) {
    int seriesCount = series.size();
    int truePositives = 0;
    List<Graph.Edge> edges = graph.edges().toList();
    for (Graph.Edge edge : edges) {
      int row = (edge.lag() - 1) * seriesCount + Integer.parseInt(edge.source()) - 1;
      int index = row * seriesCount + Integer.parseInt(edge.target()) - 1;
      truePositives += edge.lag() <= model.getLagCount() && model.lagged()[index] != 0 ? 1 : 0;
    }
    return new Recovery(truePositives, edges.size() - truePositives);
  }
}
