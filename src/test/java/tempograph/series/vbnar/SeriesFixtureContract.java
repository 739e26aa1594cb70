package tempograph.series.vbnar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.compute.Device;
import tools.jackson.jr.ob.JSON;

/** Every backend gives the values of the NumPy oracle. */
abstract class SeriesFixtureContract {
  abstract Device open();

  @ParameterizedTest
  @ValueSource(strings = {"none", "universal", "segments"})
  void oneSweepMatchesTheOracle(String grouping) throws IOException {
    assertMatchesFixture(grouping, "after_one_sweep", new ConvergenceSettings(1, 0, false), 1e-8);
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "universal", "segments"})
  void theConvergedFitMatchesTheOracle(String grouping) throws IOException {
    assertMatchesFixture(grouping, "converged", new ConvergenceSettings(500, 1e-13, false), 1e-4);
  }

  private void assertMatchesFixture(
      String grouping, String stage, ConvergenceSettings settings, double tolerance)
      throws IOException {
    Map<String, Object> fixture;
    try (InputStream file =
        getClass().getResourceAsStream("/fixtures/series-" + grouping + ".json")) {
      fixture = JSON.std.mapFrom(file);
    }
    double[][] rows =
        asList(fixture.get("series")).stream().map(row -> flatten(row)).toArray(double[][]::new);
    List<List<Integer>> segments =
        asList(fixture.get("segments")).stream()
            .map(segment -> asList(segment).stream().map(Integer.class::cast).toList())
            .toList();
    FitProblem problem =
        FitProblem.of(rows, (int) flatten(fixture.get("lags"))[0]).withSegments(segments);
    Posterior fit;
    try (Device device = open()) {
      fit = VbNar.fit(device, List.of(problem), settings).getFirst().posterior();
    }
    Map<?, ?> expected = (Map<?, ?>) Objects.requireNonNull(fixture.get(stage));
    double[] deviations = Panels.computeDeviations(rows);
    int seriesCount = deviations.length;
    double[] noise = fit.noise().clone();
    Arrays.setAll(
        noise,
        index -> noise[index] / deviations[index / seriesCount] / deviations[index % seriesCount]);
    var offset = within(tolerance);
    assertThat(Panels.computeStandardizedMean(fit, rows))
        .containsExactly(flatten(expected.get("mean")), offset);
    assertThat(fit.inclusion()).containsExactly(flatten(expected.get("inclusion")), offset);
    assertThat(noise).containsExactly(flatten(expected.get("noise")), offset);
    assertThat(fit.prior().slab()).isCloseTo(flatten(expected.get("slab"))[0], offset);
    assertThat(new double[] {fit.prior().ownRate(), fit.prior().crossRate()})
        .containsExactly(flatten(expected.get("rates")), offset);
    double[] elbos = flatten(expected.get("elbo"));
    assertThat(fit.convergence().elbo()).isCloseTo(elbos[elbos.length - 1], within(1e-6));
    assertThat(fit.convergence().converged()).isEqualTo(elbos.length > 1);
  }

  private static List<?> asList(@Nullable Object value) {
    return (List<?>) Objects.requireNonNull(value);
  }

  private static double[] flatten(@Nullable Object value) {
    return value instanceof Number number
        ? new double[] {number.doubleValue()}
        : asList(value).stream().flatMapToDouble(each -> DoubleStream.of(flatten(each))).toArray();
  }
}
