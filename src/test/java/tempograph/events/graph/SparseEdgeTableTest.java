package tempograph.events.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static tempograph.events.model.SparseGraphSource.WHOLE_WINDOW;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tempograph.events.graph.EdgeTable.Row;
import tempograph.events.model.DelayDistribution;
import tempograph.events.model.SparseGraphSource.Edge;

class SparseEdgeTableTest {
  private static DelayDistribution createExponential(double mean) {
    return delay -> -Math.expm1(-delay / mean);
  }

  @Test
  void aPairWeighsIntervalsByEventsAndDelaysByOffspring() {
    var random = new SplittableRandom(1);
    for (int trial = 0; trial < 20; trial++) {
      double[] strengths = random.doubles(2, 0.1, 1).toArray();
      double[] means = random.doubles(2, -2, 2).map(Math::exp).toArray();
      double[] fractions = {0.1, 0.6};
      List<Edge> edges =
          IntStream.range(0, 2)
              .mapToObj(i ->
                  new Edge(
                      1,
                      0,
                      2 * i,
                      fractions[i],
                      strengths[i],
                      createExponential(means[i]),
                      1,
                      1e-9,
                      i == 0))
              .toList();
      var table = new SparseEdgeTable(edges, 2, 3);

      Row pair = table.mergeIntervals(0);

      double first = fractions[0] * strengths[0];
      double total = first + fractions[1] * strengths[1];
      assertThat(table.getRow(1, 0).strength()).isZero();
      assertThat(pair.strength()).isCloseTo(total, within(1e-12));
      assertThat(pair.significant()).isTrue();
      for (int index = 0; index < DelayQuantiles.COUNT; index++) {
        double delay = pair.delays().values().get(index);
        double probability =
            (first * createExponential(means[0]).computeCdf(delay)
                    + (total - first) * createExponential(means[1]).computeCdf(delay))
                / total;
        assertThat(probability).isCloseTo(DelayQuantiles.getProbability(index), within(0.015));
      }
    }
  }

  @Test
  void aLargeGraphKeepsItsSignificantPairsAndTheMostLikelyOthers() {
    int typeCount = 20_000;
    List<Edge> edges =
        IntStream.range(0, typeCount)
            .mapToObj(type ->
                new Edge(
                    type,
                    typeCount - 1 - type,
                    WHOLE_WINDOW,
                    1,
                    0.5,
                    createExponential(3),
                    1,
                    type % 100 == 0 ? 1e-30 : (type + 1.0) / typeCount,
                    type % 100 == 0))
            .toList();

    var table = new SparseEdgeTable(edges, typeCount, 2);

    List<Row> pairs =
        IntStream.range(0, table.getPairCount()).mapToObj(table::mergeIntervals).toList();
    assertThat(pairs)
        .filteredOn(Row::significant)
        .hasSize(200)
        .allMatch(row -> row.probability() > 0.999);
    assertThat(pairs)
        .filteredOn(row -> !row.significant())
        .hasSize(1000)
        .allMatch(row -> row.source() < 1100 && row.probability() < 0.01);
    assertThat(pairs).extracting(Row::source).isSorted();
    assertThat(pairs.getLast().strength()).isEqualTo(0.5);
    assertThat(pairs.getLast().delays().values().get(DelayQuantiles.COUNT / 2))
        .isCloseTo(3 * Math.log(2), withinPercentage(1e-4));
  }
}
