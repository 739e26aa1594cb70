package tempograph.series.var;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.junit.jupiter.api.Test;

class UnivariateArEstimatorTest {
  private final SplittableRandom random = new SplittableRandom(2);

  @Test
  void agreesWithADenseLeastSquares() {
    for (int trial = 0; trial < 40; trial++) {
      int lagCount = random.nextInt(1, 8);
      int regressorCount = random.nextInt(3);
      var rows = new double[3 * lagCount + 10 + regressorCount + random.nextInt(50)][];
      var regressors = new double[rows.length][];
      Arrays.setAll(rows, row -> new double[] {50 + 0.1 * row + random.nextGaussian()});
      Arrays.setAll(regressors, _ -> random.doubles(regressorCount, 3, 9).toArray());
      var design = new DMatrixRMaj(rows.length - lagCount, lagCount + 1 + regressorCount);
      var targets = new DMatrixRMaj(design.numRows, 1);
      for (int row = lagCount; row < rows.length; row++) {
        targets.set(row - lagCount, rows[row][0]);
        for (int index = 0; index < design.numCols; index++) {
          double term = index <= lagCount ? 1 : regressors[row][index - lagCount - 1];
          design.set(row - lagCount, index, index < lagCount ? rows[row - 1 - index][0] : term);
        }
      }
      var solution = new DMatrixRMaj(design.numCols, 1);
      assertThat(CommonOps_DDRM.solve(design, targets, solution)).isTrue();
      CommonOps_DDRM.multAdd(-1, design, solution, targets);

      Autoregression fit = new UnivariateArEstimator(rows, regressors, lagCount).fit(0).model();
      assertThat(fit.lagged())
          .containsExactly(Arrays.copyOf(solution.data, lagCount), within(1e-8));
      assertThat(fit.terms())
          .containsExactly(
              Arrays.copyOfRange(solution.data, lagCount, design.numCols), within(1e-6));
      assertThat(fit.getCovariance(0, 0))
          .isCloseTo(CommonOps_DDRM.dot(targets, targets) / design.numRows, within(1e-8));
    }
  }

  @Test
  void detectsExactCycleDespiteFirstRowOutlier() {
    var rows = new double[100][];
    Arrays.setAll(rows, row -> new double[] {row == 0 ? 1e12 : row % 7});
    assertThat(new UnivariateArEstimator(rows, new double[100][0], 12).fit(0).residualFraction())
        .isLessThan(1e-12);
  }
}
