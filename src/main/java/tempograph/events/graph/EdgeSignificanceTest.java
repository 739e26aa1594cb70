package tempograph.events.graph;

import java.util.Arrays;
import java.util.BitSet;
import org.apache.commons.numbers.gamma.Erfc;

/**
 * Tests each edge on its evidence in many blocks. The evidence must be positive in the real log,
 * and higher there than in the surrogates.
 */
final class EdgeSignificanceTest {
  /** The expected share of false edges among the significant ones. */
  private static final double FALSE_DISCOVERY_RATE = 0.05;

  private final Sums evidenceSums;
  private final Sums excessSums;

  /** A sum over its own root sum of squares is at most about normal where the mean is zero. */
  private static final class Sums {
    private final double[] values;
    private final double[] squares;

    Sums(int edgeCount) {
      values = new double[edgeCount];
      squares = new double[edgeCount];
    }

    void add(int edge, double value) {
      values[edge] += value;
      squares[edge] += value * value;
    }

    double computePValue(int edge) {
      return squares[edge] > 0 ? Erfc.value(values[edge] / Math.sqrt(2 * squares[edge])) / 2 : 1;
    }
  }

  EdgeSignificanceTest(int edgeCount) {
    evidenceSums = new Sums(edgeCount);
    excessSums = new Sums(edgeCount);
  }

  /** Adds an edge's evidence in one block. */
  void add(int edge, double real, double shuffled) {
    evidenceSums.add(edge, real);
    excessSums.add(edge, real - shuffled);
  }

  /** The Benjamini-Hochberg procedure over the {@code candidates}. */
  BitSet selectSignificant(BitSet candidates) {
    double[] pValues = new double[evidenceSums.values.length];
    Arrays.setAll(
        pValues,
        edge ->
            candidates.get(edge)
                ? Math.max(evidenceSums.computePValue(edge), excessSums.computePValue(edge))
                : 1);
    int testCount = candidates.cardinality();
    double[] sorted = Arrays.stream(pValues).sorted().toArray();
    int rejectedCount = testCount;
    while (rejectedCount > 0
        && sorted[rejectedCount - 1] > FALSE_DISCOVERY_RATE * rejectedCount / testCount) {
      rejectedCount--;
    }
    var significant = new BitSet();
    for (int edge = 0; rejectedCount > 0 && edge < pValues.length; edge++) {
      significant.set(edge, pValues[edge] <= sorted[rejectedCount - 1]);
    }
    return significant;
  }
}
