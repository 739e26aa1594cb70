package tempograph.series;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static tempograph.series.Fits.createOptions;
import static tempograph.series.Fits.createPanel;
import static tempograph.series.Fits.fit;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class GibbsTest {
  private static final Truth RING = Truth.ring(4, 2);
  private static final Panel PANEL = RING.simulate(500, 0.4, 1);

  @Test
  void agreesWithVariationalFitWhereEvidenceIsStrong() {
    for (Grouping grouping : List.of(Grouping.NONE, Grouping.UNIVERSAL)) {
      FitOptions options = createOptions(2).withGrouping(grouping);
      SeriesModel variational = fit(PANEL, options);
      SeriesModel sampled = fit(PANEL, options.withMethod(FitOptions.Method.GIBBS));
      assertThat(RING.recovery(sampled.graph()).found()).isEqualTo(8);
      List<Graph.Edge> expected = variational.fullGraph().edges().toList();
      List<Graph.Edge> actual = sampled.fullGraph().edges().toList();
      for (int index = 0; index < expected.size(); index++) {
        assertThat(actual.get(index).coefficient())
            .isCloseTo(expected.get(index).coefficient(), within(0.03));
      }
      assertThat(sampled.graph().noise(0))
          .isCloseTo(variational.graph().noise(0), withinPercentage(1));
    }
  }

  @Test
  void splitsProbabilityBetweenInterchangeableSources() {
    var random = new SplittableRandom(4);
    double[] driver = DoubleStream.generate(random::nextGaussian).limit(201).toArray();
    Panel panel =
        createPanel(
            200,
            3,
            (row, i) ->
                i < 2
                    ? driver[row + 1] + 0.02 * random.nextGaussian()
                    : 0.4 * driver[row] + random.nextGaussian());
    FitOptions options = FitOptions.DEFAULT.withLags(1);
    List<Double> sampled =
        listCrossProbabilities(panel, options.withMethod(FitOptions.Method.GIBBS));
    assertThat(sampled)
        .hasSize(2)
        .allSatisfy(probability -> assertThat(probability).isBetween(0.3, 0.9));
    assertThat(listCrossProbabilities(panel, options))
        .as("collapsed")
        .allSatisfy(probability -> assertThat(probability).isBetween(0.3, 0.7));
    assertThat(listCrossProbabilities(panel, createOptions(1)))
        .as("mean-field")
        .anyMatch(probability -> probability > 0.99);
  }

  private static List<Double> listCrossProbabilities(Panel panel, FitOptions options) {
    return fit(panel, options)
        .fullGraph()
        .edges()
        .filter(edge -> edge.target().equals("3") && !edge.source().equals("3"))
        .map(Graph.Edge::probability)
        .toList();
  }

  @Test
  void rejectsLargeProblem() {
    assertThatThrownBy(() -> fit(PANEL, createOptions(4000).withMethod(FitOptions.Method.GIBBS)))
        .hasMessageContainingAll("`method`", "50,000");
  }
}
