package tempograph.series.var;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;
import org.junit.jupiter.api.Test;

class SpectralRadiusEstimatorTest {
  @Test
  void agreesWithADenseSolveInAnyUnits() {
    var random = new SplittableRandom(1);
    for (int trial = 0; trial < 30; trial++) {
      int seriesCount = random.nextInt(1, 16);
      int lagCount = random.nextInt(1, 11);
      int size = seriesCount * lagCount;
      double strength = random.nextDouble(0.02, 0.6);
      double[] units =
          random.doubles(seriesCount, -5, 5).map(power -> Math.pow(10, power)).toArray();
      var companion = new DMatrixRMaj(size, size);
      var lagged = new double[size * seriesCount];
      var noise = new double[seriesCount * seriesCount];
      for (int row = 0; row < size; row++) {
        int source = row % seriesCount;
        noise[source * seriesCount + source] = units[source] * units[source];
        if (row + seriesCount < size) {
          companion.set(row, row + seriesCount, 1);
        }
        for (int target = 0; target < seriesCount; target++) {
          if (target == source || random.nextInt(seriesCount) == 0) {
            companion.set(row, target, strength * random.nextGaussian());
            lagged[row * seriesCount + target] =
                companion.get(row, target) * units[target] / units[source];
          }
        }
      }
      var dense = DecompositionFactory_DDRM.eig(false, false);
      assertThat(dense.decompose(companion)).isTrue();
      double expected =
          IntStream.range(0, size)
              .mapToDouble(i -> dense.getEigenvalue(i).getMagnitude())
              .max()
              .orElseThrow();
      assertThat(
              SpectralRadiusEstimator.estimate(
                  new Autoregression(seriesCount, lagged, new double[seriesCount], noise), 1))
          .isCloseTo(expected, withinPercentage(0.001));
    }
  }

  /** Every other row is sparse, so both forms of row are split among the threads. */
  @Test
  void resultIsBitIdenticalForAnyThreadCount() {
    var random = new SplittableRandom(2);
    int seriesCount = 301;
    double[] lagged = random.doubles(5L * seriesCount * seriesCount, -0.02, 0.02).toArray();
    for (int index = 0; index < lagged.length; index++) {
      lagged[index] *= index / seriesCount % 2 == 0 || random.nextInt(20) == 0 ? 1 : 0;
    }
    double[] noise = CommonOps_DDRM.identity(seriesCount).data;
    var model = new Autoregression(seriesCount, lagged, new double[seriesCount], noise);
    assertThat(SpectralRadiusEstimator.estimate(model, 3))
        .isPositive()
        .isEqualTo(SpectralRadiusEstimator.estimate(model, 1));
  }

  @Test
  void isZeroWithoutCoefficients() {
    var empty = new Autoregression(1, new double[3], new double[1], new double[] {1});
    assertThat(SpectralRadiusEstimator.estimate(empty, 1)).isZero();
  }
}
