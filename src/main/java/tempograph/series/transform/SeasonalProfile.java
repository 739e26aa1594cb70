package tempograph.series.transform;

import static tempograph.math.VectorMath.addScaled;

import java.util.Arrays;

/**
 * The periodic component of each series, as a Fourier series in the tick.
 *
 * @param period in rows; it may be fractional, as 52.18 weeks are
 * @param coefficients by series: the cosine's and the sine's coefficient of each harmonic
 */
@SuppressWarnings("ArrayRecordComponent")
public record SeasonalProfile(double period, double[][] coefficients) {
  public SeasonalProfile {
    if (!(period >= 2)) {
      throw new IllegalArgumentException("a period must be at least 2, not " + period);
    }
  }

  /** Returns the cosines and sines, by coefficient index and then by index in {@code ticks}. */
  static double[][] createBasis(double period, int coefficientCount, long[] ticks) {
    var basis = new double[coefficientCount][ticks.length];
    for (int row = 0; row < ticks.length; row++) {
      double angle = 2 * Math.PI * (ticks[row] % period) / period;
      double stepCosine = Math.cos(angle), stepSine = Math.sin(angle);
      double cosine = 1, sine = 0;
      for (int index = 0; index < coefficientCount; index += 2) {
        basis[index][row] = cosine * stepCosine - sine * stepSine;
        basis[index + 1][row] = sine * stepCosine + cosine * stepSine;
        cosine = basis[index][row];
        sine = basis[index + 1][row];
      }
    }
    return basis;
  }

  /** Adds {@code factor} times the profile to {@code sums}, which is by series and row. */
  void addTo(double factor, long[] ticks, double[][] sums) {
    double[][] basis = createBasis(period, coefficients[0].length, ticks);
    for (int series = 0; series < sums.length; series++) {
      for (int index = 0; index < basis.length; index++) {
        if (coefficients[series][index] != 0) {
          addScaled(
              factor * coefficients[series][index],
              basis[index],
              0,
              sums[series].length,
              sums[series]);
        }
      }
    }
  }

  public boolean isActive(int series) {
    return Arrays.stream(coefficients[series]).anyMatch(coefficient -> coefficient != 0);
  }
}
