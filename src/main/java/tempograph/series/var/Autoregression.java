package tempograph.series.var;

import java.io.Serializable;
import java.util.stream.IntStream;
import tempograph.math.VectorMath;

/**
 * Each row as a linear function of the rows before it, an intercept and regressors, plus noise. The
 * arrays are row-major, and are not copied.
 *
 * @param lagged by lag, source and target
 * @param terms by term and target; the intercept is the first term
 * @param noise the covariance
 */
@SuppressWarnings("ArrayRecordComponent")
public record Autoregression(int seriesCount, double[] lagged, double[] terms, double[] noise)
    implements Serializable {
  public int getLagCount() {
    return lagged.length / (seriesCount * seriesCount);
  }

  public double getCovariance(int row, int column) {
    return noise[row * seriesCount + column];
  }

  public double[] computeNoiseDeviations() {
    return IntStream.range(0, seriesCount)
        .mapToDouble(i -> Math.sqrt(getCovariance(i, i)))
        .toArray();
  }

  public Coefficients toCoefficients() {
    return new Coefficients(
        SparseCoefficients.of(lagged, seriesCount), VectorMath.splitColumns(terms, seriesCount));
  }
}
