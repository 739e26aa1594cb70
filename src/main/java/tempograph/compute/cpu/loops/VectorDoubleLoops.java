package tempograph.compute.cpu.loops;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/** Tiles two vectors wide, spelled out as in {@link VectorTileLoops}. */
public final class VectorDoubleLoops extends DoubleLoops {
  private static final VectorSpecies<Double> SPECIES = DoubleVector.SPECIES_PREFERRED;
  private static final int LANES = SPECIES.length();
  private static final int WIDTH = 2 * LANES;

  @Override
  public int width() {
    return WIDTH;
  }

  @Override
  public void multiply(
      double[] left, int index, int stride, int depth, double[] panels, int panel, double[] tile) {
    DoubleVector zero = DoubleVector.zero(SPECIES);
    DoubleVector low0 = zero, high0 = zero;
    DoubleVector low1 = zero, high1 = zero;
    DoubleVector low2 = zero, high2 = zero;
    DoubleVector low3 = zero, high3 = zero;
    DoubleVector low4 = zero, high4 = zero;
    DoubleVector low5 = zero, high5 = zero;
    for (int k = 0; k < depth; k++) {
      DoubleVector low = DoubleVector.fromArray(SPECIES, panels, panel + k * WIDTH);
      DoubleVector high = DoubleVector.fromArray(SPECIES, panels, panel + k * WIDTH + LANES);
      DoubleVector factor = DoubleVector.broadcast(SPECIES, left[index + k]);
      low0 = factor.fma(low, low0);
      high0 = factor.fma(high, high0);
      factor = DoubleVector.broadcast(SPECIES, left[index + stride + k]);
      low1 = factor.fma(low, low1);
      high1 = factor.fma(high, high1);
      factor = DoubleVector.broadcast(SPECIES, left[index + 2 * stride + k]);
      low2 = factor.fma(low, low2);
      high2 = factor.fma(high, high2);
      factor = DoubleVector.broadcast(SPECIES, left[index + 3 * stride + k]);
      low3 = factor.fma(low, low3);
      high3 = factor.fma(high, high3);
      factor = DoubleVector.broadcast(SPECIES, left[index + 4 * stride + k]);
      low4 = factor.fma(low, low4);
      high4 = factor.fma(high, high4);
      factor = DoubleVector.broadcast(SPECIES, left[index + 5 * stride + k]);
      low5 = factor.fma(low, low5);
      high5 = factor.fma(high, high5);
    }
    low0.intoArray(tile, 0);
    high0.intoArray(tile, LANES);
    low1.intoArray(tile, 2 * LANES);
    high1.intoArray(tile, 3 * LANES);
    low2.intoArray(tile, 4 * LANES);
    high2.intoArray(tile, 5 * LANES);
    low3.intoArray(tile, 6 * LANES);
    high3.intoArray(tile, 7 * LANES);
    low4.intoArray(tile, 8 * LANES);
    high4.intoArray(tile, 9 * LANES);
    low5.intoArray(tile, 10 * LANES);
    high5.intoArray(tile, 11 * LANES);
  }

  @Override
  public void addScaled(double factor, double[] values, int from, double[] sum, int to, int count) {
    int index = 0;
    for (; index <= count - LANES; index += LANES) {
      DoubleVector.fromArray(SPECIES, values, from + index)
          .fma(
              DoubleVector.broadcast(SPECIES, factor),
              DoubleVector.fromArray(SPECIES, sum, to + index))
          .intoArray(sum, to + index);
    }
    for (; index < count; index++) {
      sum[to + index] += factor * values[from + index];
    }
  }

  @Override
  public void addRows(
      double[] factors,
      int first,
      int count,
      double[] matrix,
      int corner,
      int stride,
      double[] sum,
      int to,
      int width) {
    int index = 0;
    for (; index <= width - WIDTH; index += WIDTH) {
      DoubleVector low = DoubleVector.fromArray(SPECIES, sum, to + index);
      DoubleVector high = DoubleVector.fromArray(SPECIES, sum, to + index + LANES);
      for (int row = 0, from = corner + index; row < count; row++, from += stride) {
        DoubleVector factor = DoubleVector.broadcast(SPECIES, factors[first + row]);
        low = factor.fma(DoubleVector.fromArray(SPECIES, matrix, from), low);
        high = factor.fma(DoubleVector.fromArray(SPECIES, matrix, from + LANES), high);
      }
      low.intoArray(sum, to + index);
      high.intoArray(sum, to + index + LANES);
    }
    super.addRows(
        factors, first, count, matrix, corner + index, stride, sum, to + index, width - index);
  }

  @Override
  public void addTile(double scale, double[] tile, int rows, double[] sum, int to, int stride) {
    DoubleVector factor = DoubleVector.broadcast(SPECIES, scale);
    for (int half = 0; half < 2 * rows; half++) {
      int index = to + (half >> 1) * stride + (half & 1) * LANES;
      DoubleVector.fromArray(SPECIES, tile, half * LANES)
          .fma(factor, DoubleVector.fromArray(SPECIES, sum, index))
          .intoArray(sum, index);
    }
  }

  @Override
  public void pack(double[] right, int from, int stride, int depth, double[] panels, int panel) {
    for (int index = from, to = panel; to < panel + depth * WIDTH; index += stride, to += WIDTH) {
      DoubleVector.fromArray(SPECIES, right, index).intoArray(panels, to);
      DoubleVector.fromArray(SPECIES, right, index + LANES).intoArray(panels, to + LANES);
    }
  }
}
