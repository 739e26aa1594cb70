package tempograph.series;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.io.CsvOutput;
import tempograph.io.TextUtils;
import tempograph.series.data.DesignMatrix;
import tempograph.series.ensemble.Calibration;
import tempograph.series.forecast.FittedModel;
import tempograph.series.forecast.ForecastChecks;
import tempograph.series.forecast.ImpulseBands;
import tempograph.series.var.IntegratedNetwork;
import tempograph.series.var.ShockMatrix;

/** The impulse responses of all pairs of series. Immutable. */
public final class Impulses {
  /** The definition of a shock to one series. */
  public enum Shock {
    /** One noise standard deviation, with the conditional mean of the other series' noise. */
    GENERALIZED,
    /**
     * One standard deviation of the noise component that is orthogonal to the preceding columns.
     */
    ORTHOGONAL,
    /** 1 in its own units, or in its log, and nothing else. */
    UNIT
  }

  /**
   * The change in a target's level, or with {@link FitOptions#log} its relative change.
   *
   * @param horizon the rows since the shock, from 0
   * @param lower the lower end of the band that reflects the uncertainty of the fit
   */
  public record Response(
      int horizon, String source, String target, double response, double lower, double upper) {}

  private final List<String> names;

  private final ImpulseBands bands;
  private final boolean isRelative;

  /** By series: the change in the table's units per unit of its transform. */
  private final double[] slopes;

  private final double boundScore;

  Impulses(
      DesignMatrix design,
      FittedModel model,
      int rowCount,
      int horizon,
      Shock kind,
      double level,
      long seed) {
    IntegratedNetwork network = model.requireNetwork(design);
    List<Integer> columns = model.fitResult().networkColumns();
    names = columns.stream().map(design.panel.series()::get).toList();
    ForecastChecks.checkHorizon(horizon, (long) names.size() * names.size());
    ForecastChecks.checkLevel(level);
    isRelative = design.options.log();
    slopes =
        columns.stream()
            .mapToDouble(column -> isRelative ? 1 : computeSlope(design, model, column))
            .toArray();
    boundScore = Calibration.NORMAL.getQuantile((1 + level) / 2);
    double[][] shocks =
        switch (kind) {
          case GENERALIZED -> ShockMatrix.createGeneralized(network.model());
          case ORTHOGONAL -> ShockMatrix.createOrthogonal(network.model());
          case UNIT ->
              ShockMatrix.createDiagonal(Arrays.stream(slopes).map(slope -> 1 / slope).toArray());
        };
    bands =
        ImpulseBands.compute(
            network,
            Objects.requireNonNull(model.fitResult().posterior()),
            shocks,
            kind == Shock.UNIT ? 0 : rowCount,
            horizon,
            seed);
    responses()
        .forEach(
            response -> ForecastChecks.requireFinite(response.upper - response.lower, "`horizon`"));
  }

  /** Linearizes a selected transform at the series' latest positive value. */
  private static double computeSlope(DesignMatrix design, FittedModel model, int column) {
    double latest =
        Arrays.stream(design.panel.values())
            .mapToDouble(row -> row[column])
            .reduce(1, (earlier, value) -> value > 0 ? value : earlier);
    return model.getTransform(design, column).getInverseSlope(latest);
  }

  /** By horizon, source and target. */
  public Stream<Response> responses() {
    int seriesCount = names.size();
    return IntStream.range(0, bands.responses().length * seriesCount * seriesCount)
        .mapToObj(index ->
            createResponse(
                index / (seriesCount * seriesCount),
                index / seriesCount % seriesCount,
                index % seriesCount));
  }

  private Response createResponse(int horizon, int source, int target) {
    double response = bands.responses()[horizon][target][source];
    double halfWidth = boundScore * bands.deviations()[horizon][target][source];
    DoubleUnaryOperator convert =
        change -> isRelative ? Math.expm1(change) : slopes[target] * change;
    return new Response(
        horizon,
        names.get(source),
        names.get(target),
        convert.applyAsDouble(response),
        convert.applyAsDouble(response - halfWidth),
        convert.applyAsDouble(response + halfWidth));
  }

  /** Writes the responses as CSV, and leaves the stream open. */
  public void writeCsv(OutputStream out) throws IOException {
    List<String> header = List.of("horizon", "source", "target", "response", "lower", "upper");
    CsvOutput.write(out, header, () -> responses().map(Impulses::formatRow).iterator());
  }

  private static List<String> formatRow(Response response) {
    return List.of(
        Integer.toString(response.horizon),
        response.source,
        response.target,
        TextUtils.formatCompact(response.response, 8),
        TextUtils.formatCompact(response.lower, 8),
        TextUtils.formatCompact(response.upper, 8));
  }
}
