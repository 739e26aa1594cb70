package tempograph.series;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static tempograph.series.Fits.createOptions;
import static tempograph.series.Fits.fit;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tempograph.io.AtomicFileWriter;
import tempograph.io.DateOrder;
import tempograph.series.var.Autoregression;
import tempograph.series.var.IntegratedNetwork;

/** Tests the methods of the API's result and option types. */
class ResultsTest {
  private static final Truth RING = Truth.ring(2, 1);
  private static final Panel PANEL = RING.simulate(400, 0.5, 0);
  private static final SeriesModel MODEL = fit(PANEL, createOptions(1));

  private static List<String> writeLines(AtomicFileWriter.Content table) throws IOException {
    var out = new ByteArrayOutputStream();
    table.writeTo(out);
    return out.toString(UTF_8).lines().toList();
  }

  /** The first series is noise alone. The second is its own noise, plus the first's last value. */
  @Test
  void aSpilloverRunsFromSourceToTarget() throws IOException {
    var model =
        new Autoregression(2, new double[] {0, 1, 0, 0}, new double[2], new double[] {1, 0, 0, 3});
    var table = new Spillover(List.of("a", "b"), IntegratedNetwork.of(model, 0), 2);
    assertThat(new double[] {table.from(0), table.from(1), table.to(0), table.to(1), table.total()})
        .containsExactly(new double[] {0, 25, 25, 0, 12.5}, within(1e-12));
    assertThat(writeLines(table::writeCsv)).containsExactly("target,a,b", "a,100,0", "b,25,75");
  }

  @Test
  void truthFileAcceptsAccountingNegatives(@TempDir Path directory) throws IOException {
    String text = "lag,source,target,coefficient\n1,1,1,(0.25)\n1,1,2,0.5-\n1,2,2,0.1\n";
    Truth truth = Truth.read(Files.writeString(directory.resolve("truth.csv"), text));
    assertThat(truth.links()).extracting(Truth.Link::coefficient).containsExactly(-0.25, -0.5, 0.1);
  }

  @Test
  void impactResponsesMatchShockDefinitions() throws IOException {
    double[] orthogonal = computeImpactResponses(Impulses.Shock.ORTHOGONAL);
    double[] generalized = computeImpactResponses(Impulses.Shock.GENERALIZED);
    assertThat(orthogonal).containsExactly(new double[] {1, 0.5, 0, Math.sqrt(0.75)}, within(0.1));
    assertThat(generalized).containsExactly(new double[] {1, 0.5, 0.5, 1}, within(0.1));
    assertThat(generalized[1]).isCloseTo(orthogonal[1], within(1e-12));
    assertThat(generalized[3]).isCloseTo(MODEL.graph().noise(1), within(1e-12));
    assertThat(writeLines(MODEL.impulses(1, Impulses.Shock.UNIT)::writeCsv))
        .hasSize(9)
        .startsWith("horizon,source,target,response,lower,upper", "0,1,1,1,1,1", "0,1,2,0,0,0");
  }

  private static double[] computeImpactResponses(Impulses.Shock shock) {
    return MODEL
        .impulses(1, shock)
        .responses()
        .limit(4)
        .mapToDouble(Impulses.Response::response)
        .toArray();
  }

  @Test
  void forecastCsvContainsIntervalBounds() throws IOException {
    var forecast = new Forecast(List.of(new Forecast.Point("7", "=a", 2, -0.5, 4.5)), 0.9, false);
    assertThat(writeLines(forecast::writeCsv))
        .containsExactly("time,series,mean,lower,upper", "7,'=a,2,-0.5,4.5");
  }

  @Test
  void aPanelIsWrittenAsItWasRead(@TempDir Path directory) throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("in.csv"), "price,when,sales\n2,01/02/2024,5\n3,02/02/2024,7\n");
    var options =
        ReadOptions.DEFAULT.withTime("when").withDateOrder(DateOrder.DMY).withExogenous("price");
    Panel panel = Panel.read(file, options, _ -> {});
    assertThat(panel.exogenous()).containsExactly("price");
    assertThat(List.of(panel.hasTimes(), PANEL.hasTimes())).containsExactly(true, false);
    assertThat(writeLines(panel::writeCsv))
        .containsExactly("when,sales,price", "2024-02-01,5.0,2.0", "2024-02-02,7.0,3.0");
  }

  @Test
  void stableModelWithoutExogenousColumnsHasNoHorizonLimit() {
    var notices = new StringBuilder();
    MODEL.warnIfExplosive(notices::append);
    assertThat(notices).isEmpty();
    assertThat(MODEL.summary().explosive()).isFalse();
    assertThat(MODEL.knownFuture()).isEqualTo(Integer.MAX_VALUE);
  }

  @Test
  void optionsEstimateJobSize() {
    assertThat(createOptions(4).withDifference(1).withSeason(7).leastRows(2)).isEqualTo(31);
    assertThat(BacktestOptions.DEFAULT.fits(PANEL)).isEqualTo(1);
    assertThat(BacktestOptions.DEFAULT.withRefit(30).fits(PANEL)).isEqualTo(4);
    assertThat(BacktestOptions.DEFAULT.fitsAtOnce()).isEqualTo(1);
    assertThat(FitOptions.DEFAULT.isTiny(1, 20, 500)).isTrue();
    assertThat(FitOptions.DEFAULT.isTiny(100, 20, 500)).isFalse();
    assertThat(FitOptions.DEFAULT.isTiny(1, 100, 500)).isFalse();
    assertThat(createOptions(10).isTiny(1, 8, 1_000_000)).isFalse();
  }

  @Test
  void benchmarkSweepCountMatchesModelFit() {
    assertThat(RING.links()).contains(new Truth.Link(1, 2, 1, -0.3)).hasSize(4);
    var job = new FitBenchmark.Job(RING, 100, 2, Grouping.NONE, 1, 3);
    assertThat(FitBenchmark.run(job, Fits.CPU, Duration.ZERO).sweeps())
        .isEqualTo(fit(RING.simulate(100, 0, 3), createOptions(2)).summary().sweeps());
  }
}
