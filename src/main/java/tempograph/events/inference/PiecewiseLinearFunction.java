package tempograph.events.inference;

import java.util.Arrays;

/**
 * A probability or a count that grows with the wait: lines from the origin through points, then
 * flat.
 */
final class PiecewiseLinearFunction {
  static final PiecewiseLinearFunction NONE =
      new PiecewiseLinearFunction(new double[0], new double[0]);

  private final double[] waits;
  private final double[] values;

  PiecewiseLinearFunction(double[] waits, double[] values) {
    this.waits = waits;
    this.values = values;
  }

  /** Rises by {@code step} at each of these waits, which it sorts. */
  static PiecewiseLinearFunction ofSample(double[] waits, double step) {
    Arrays.sort(waits);
    var values = new double[waits.length];
    Arrays.setAll(values, i -> (i + 1) * step);
    return new PiecewiseLinearFunction(waits, values);
  }

  double getTotal() {
    return values.length == 0 ? 0 : values[values.length - 1];
  }

  double evaluate(double wait) {
    return interpolate(waits, values, wait);
  }

  /** The first wait at which the curve reaches {@code value}. */
  double invert(double value) {
    return interpolate(values, waits, Math.min(value, getTotal()));
  }

  private static double interpolate(double[] inputs, double[] outputs, double input) {
    int low = 0;
    for (int high = inputs.length; low < high; ) {
      int middle = (low + high) >>> 1;
      if (inputs[middle] < input) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    double before = low == 0 ? 0 : outputs[low - 1];
    if (low == inputs.length || input <= 0) {
      return before;
    }
    double from = low == 0 ? 0 : inputs[low - 1];
    return before + (outputs[low] - before) * (input - from) / (inputs[low] - from);
  }
}
