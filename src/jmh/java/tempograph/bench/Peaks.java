package tempograph.bench;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/** Loops that do nothing but what one core does fastest. */
final class Peaks {
  private static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED;
  private static final VectorSpecies<Double> DOUBLES = DoubleVector.SPECIES_PREFERRED;
  private static final int STEPS = 20_000;

  /** Independent sums, enough to hide the latency of two FMA units. */
  private static final int SUMS = 10;

  /** As many as the kernels that are held against the stream touch: past L1, and within L2. */
  private static final int STREAMED_FLOATS = 1 << 16;

  private Peaks() {}

  static Work floatFma() {
    var values = new float[2 + FLOATS.length()];
    values[0] = values[1] = 0.5f;
    return new Work("in registers", 2.0 * SUMS * STEPS * FLOATS.length(), () -> fma(values));
  }

  static Work doubleFma() {
    var values = new double[2 + DOUBLES.length()];
    values[0] = values[1] = 0.5;
    return new Work("in registers", 2.0 * SUMS * STEPS * DOUBLES.length(), () -> fma(values));
  }

  static Work stream() {
    var values = new float[STREAMED_FLOATS];
    return new Work(
        "256 KB, read and written", 2.0 * Float.BYTES * values.length, () -> negate(values));
  }

  private static void negate(float[] values) {
    for (int at = 0; at < values.length; at++) {
      values[at] = -values[at];
    }
  }

  private static void fma(float[] values) {
    var factor = FloatVector.broadcast(FLOATS, values[0]);
    var addend = FloatVector.broadcast(FLOATS, values[1]);
    FloatVector sum0 = factor.add(0),
        sum1 = factor.add(1),
        sum2 = factor.add(2),
        sum3 = factor.add(3),
        sum4 = factor.add(4);
    FloatVector sum5 = factor.add(5),
        sum6 = factor.add(6),
        sum7 = factor.add(7),
        sum8 = factor.add(8),
        sum9 = factor.add(9);
    for (int step = 0; step < STEPS; step++) {
      sum0 = factor.fma(addend, sum0);
      sum1 = factor.fma(addend, sum1);
      sum2 = factor.fma(addend, sum2);
      sum3 = factor.fma(addend, sum3);
      sum4 = factor.fma(addend, sum4);
      sum5 = factor.fma(addend, sum5);
      sum6 = factor.fma(addend, sum6);
      sum7 = factor.fma(addend, sum7);
      sum8 = factor.fma(addend, sum8);
      sum9 = factor.fma(addend, sum9);
    }
    sum0.add(sum1)
        .add(sum2)
        .add(sum3)
        .add(sum4)
        .add(sum5)
        .add(sum6)
        .add(sum7)
        .add(sum8)
        .add(sum9)
        .intoArray(values, 2);
  }

  private static void fma(double[] values) {
    var factor = DoubleVector.broadcast(DOUBLES, values[0]);
    var addend = DoubleVector.broadcast(DOUBLES, values[1]);
    DoubleVector sum0 = factor.add(0),
        sum1 = factor.add(1),
        sum2 = factor.add(2),
        sum3 = factor.add(3),
        sum4 = factor.add(4);
    DoubleVector sum5 = factor.add(5),
        sum6 = factor.add(6),
        sum7 = factor.add(7),
        sum8 = factor.add(8),
        sum9 = factor.add(9);
    for (int step = 0; step < STEPS; step++) {
      sum0 = factor.fma(addend, sum0);
      sum1 = factor.fma(addend, sum1);
      sum2 = factor.fma(addend, sum2);
      sum3 = factor.fma(addend, sum3);
      sum4 = factor.fma(addend, sum4);
      sum5 = factor.fma(addend, sum5);
      sum6 = factor.fma(addend, sum6);
      sum7 = factor.fma(addend, sum7);
      sum8 = factor.fma(addend, sum8);
      sum9 = factor.fma(addend, sum9);
    }
    sum0.add(sum1)
        .add(sum2)
        .add(sum3)
        .add(sum4)
        .add(sum5)
        .add(sum6)
        .add(sum7)
        .add(sum8)
        .add(sum9)
        .intoArray(values, 2);
  }
}
