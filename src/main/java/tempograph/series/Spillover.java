package tempograph.series;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.io.CsvOutput;
import tempograph.io.TextUtils;
import tempograph.series.forecast.ForecastChecks;
import tempograph.series.var.IntegratedNetwork;
import tempograph.series.var.ShockMatrix;

/**
 * The table of Diebold and Yilmaz (2012): the percentage of each series' forecast variance that
 * comes from shocks to each series. Immutable.
 */
public final class Spillover {
  private final List<String> series;
  private final double[][] shares;

  Spillover(List<String> series, IntegratedNetwork network, int horizon) {
    ForecastChecks.checkHorizon(horizon, series.size());
    this.series = series;
    shares = ShockMatrix.decomposeVariance(network, horizon);
    ForecastChecks.requireFinite(total(), "`horizon`");
  }

  public List<String> series() {
    return series;
  }

  public double share(int target, int source) {
    return shares[target][source];
  }

  /** The directional spillover to {@code target} from all other series. */
  public double from(int target) {
    return 100 - shares[target][target];
  }

  /** The directional spillover from {@code source} to all other series. */
  public double to(int source) {
    return Arrays.stream(shares).mapToDouble(row -> row[source]).sum() - shares[source][source];
  }

  /** The total spillover index: the mean of {@link #from} over all series. */
  public double total() {
    return IntStream.range(0, shares.length).mapToDouble(this::from).sum() / shares.length;
  }

  /** Writes a row for each target and a column for each source, and leaves the stream open. */
  public void writeCsv(OutputStream out) throws IOException {
    List<String> header = Stream.concat(Stream.of("target"), series.stream()).toList();
    CsvOutput.write(
        out, header, IntStream.range(0, shares.length).mapToObj(this::formatRow).toList());
  }

  private List<String> formatRow(int target) {
    Stream<String> numbers =
        Arrays.stream(shares[target]).mapToObj(x -> TextUtils.formatCompact(x, 6));
    return Stream.concat(Stream.of(series.get(target)), numbers).toList();
  }
}
