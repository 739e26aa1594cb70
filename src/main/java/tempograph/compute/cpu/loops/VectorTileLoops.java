package tempograph.compute.cpu.loops;

import static tempograph.compute.cpu.loops.SimdSupport.LANES;
import static tempograph.compute.cpu.loops.SimdSupport.SPECIES;

import java.util.Objects;
import jdk.incubator.vector.FloatVector;

/**
 * Tiles two vectors wide. Six rows take 15 of AVX2's 16 registers, and are spelled out because only
 * locals stay in registers. A method does one tile: with an outer loop, the inner one's addresses
 * would spill. Rows may repeat, so every addend is loaded before anything is stored. Checking an
 * index by hand tells the JIT that the next vector's cannot overflow, which saves it an
 * instruction.
 */
final class VectorTileLoops extends TileLoops {
  private static final int WIDTH = 2 * LANES;

  @Override
  public int width() {
    return WIDTH;
  }

  @Override
  public void multiply(
      TileRows left,
      int depth,
      float[] panels,
      int panel,
      TileRows addend,
      TileRows out,
      int column) {
    if (out.rowCount == 6) {
      multiplySix(left, depth, panels, panel, addend, out, column);
    } else if (out.rowCount == 5) {
      multiplyFive(left, depth, panels, panel, addend, out, column);
    } else {
      multiplyFour(left, depth, panels, panel, addend, out, column);
    }
  }

  private static void multiplySix(
      TileRows left,
      int depth,
      float[] panels,
      int panel,
      TileRows addend,
      TileRows out,
      int column) {
    float[] factors = left.values;
    FloatVector zero = FloatVector.zero(SPECIES);
    FloatVector low0 = zero, high0 = zero;
    FloatVector low1 = zero, high1 = zero;
    FloatVector low2 = zero, high2 = zero;
    FloatVector low3 = zero, high3 = zero;
    FloatVector low4 = zero, high4 = zero;
    FloatVector low5 = zero, high5 = zero;
    for (int k = 0; k < depth; k++) {
      int index = Objects.checkIndex(panel + k * WIDTH, panels.length - WIDTH + 1);
      FloatVector low = FloatVector.fromArray(SPECIES, panels, index);
      FloatVector high = FloatVector.fromArray(SPECIES, panels, index + LANES);
      FloatVector factor = FloatVector.broadcast(SPECIES, factors[left.offset0 + k]);
      low0 = factor.fma(low, low0);
      high0 = factor.fma(high, high0);
      factor = FloatVector.broadcast(SPECIES, factors[left.offset1 + k]);
      low1 = factor.fma(low, low1);
      high1 = factor.fma(high, high1);
      factor = FloatVector.broadcast(SPECIES, factors[left.offset2 + k]);
      low2 = factor.fma(low, low2);
      high2 = factor.fma(high, high2);
      factor = FloatVector.broadcast(SPECIES, factors[left.offset3 + k]);
      low3 = factor.fma(low, low3);
      high3 = factor.fma(high, high3);
      factor = FloatVector.broadcast(SPECIES, factors[left.offset4 + k]);
      low4 = factor.fma(low, low4);
      high4 = factor.fma(high, high4);
      factor = FloatVector.broadcast(SPECIES, factors[left.offset5 + k]);
      low5 = factor.fma(low, low5);
      high5 = factor.fma(high, high5);
    }
    float[] from = addend.values;
    low0 = low0.add(FloatVector.fromArray(SPECIES, from, addend.offset0 + column));
    high0 = high0.add(FloatVector.fromArray(SPECIES, from, addend.offset0 + column + LANES));
    low1 = low1.add(FloatVector.fromArray(SPECIES, from, addend.offset1 + column));
    high1 = high1.add(FloatVector.fromArray(SPECIES, from, addend.offset1 + column + LANES));
    low2 = low2.add(FloatVector.fromArray(SPECIES, from, addend.offset2 + column));
    high2 = high2.add(FloatVector.fromArray(SPECIES, from, addend.offset2 + column + LANES));
    low3 = low3.add(FloatVector.fromArray(SPECIES, from, addend.offset3 + column));
    high3 = high3.add(FloatVector.fromArray(SPECIES, from, addend.offset3 + column + LANES));
    low4 = low4.add(FloatVector.fromArray(SPECIES, from, addend.offset4 + column));
    high4 = high4.add(FloatVector.fromArray(SPECIES, from, addend.offset4 + column + LANES));
    low5 = low5.add(FloatVector.fromArray(SPECIES, from, addend.offset5 + column));
    high5 = high5.add(FloatVector.fromArray(SPECIES, from, addend.offset5 + column + LANES));
    float[] to = out.values;
    low0.intoArray(to, out.offset0 + column);
    high0.intoArray(to, out.offset0 + column + LANES);
    low1.intoArray(to, out.offset1 + column);
    high1.intoArray(to, out.offset1 + column + LANES);
    low2.intoArray(to, out.offset2 + column);
    high2.intoArray(to, out.offset2 + column + LANES);
    low3.intoArray(to, out.offset3 + column);
    high3.intoArray(to, out.offset3 + column + LANES);
    low4.intoArray(to, out.offset4 + column);
    high4.intoArray(to, out.offset4 + column + LANES);
    low5.intoArray(to, out.offset5 + column);
    high5.intoArray(to, out.offset5 + column + LANES);
  }

  private static void multiplyFive(
      TileRows left,
      int depth,
      float[] panels,
      int panel,
      TileRows addend,
      TileRows out,
      int column) {
    float[] factors = left.values;
    FloatVector zero = FloatVector.zero(SPECIES);
    FloatVector low0 = zero, high0 = zero;
    FloatVector low1 = zero, high1 = zero;
    FloatVector low2 = zero, high2 = zero;
    FloatVector low3 = zero, high3 = zero;
    FloatVector low4 = zero, high4 = zero;
    for (int k = 0; k < depth; k++) {
      int index = Objects.checkIndex(panel + k * WIDTH, panels.length - WIDTH + 1);
      FloatVector low = FloatVector.fromArray(SPECIES, panels, index);
      FloatVector high = FloatVector.fromArray(SPECIES, panels, index + LANES);
      FloatVector factor = FloatVector.broadcast(SPECIES, factors[left.offset0 + k]);
      low0 = factor.fma(low, low0);
      high0 = factor.fma(high, high0);
      factor = FloatVector.broadcast(SPECIES, factors[left.offset1 + k]);
      low1 = factor.fma(low, low1);
      high1 = factor.fma(high, high1);
      factor = FloatVector.broadcast(SPECIES, factors[left.offset2 + k]);
      low2 = factor.fma(low, low2);
      high2 = factor.fma(high, high2);
      factor = FloatVector.broadcast(SPECIES, factors[left.offset3 + k]);
      low3 = factor.fma(low, low3);
      high3 = factor.fma(high, high3);
      factor = FloatVector.broadcast(SPECIES, factors[left.offset4 + k]);
      low4 = factor.fma(low, low4);
      high4 = factor.fma(high, high4);
    }
    float[] from = addend.values;
    low0 = low0.add(FloatVector.fromArray(SPECIES, from, addend.offset0 + column));
    high0 = high0.add(FloatVector.fromArray(SPECIES, from, addend.offset0 + column + LANES));
    low1 = low1.add(FloatVector.fromArray(SPECIES, from, addend.offset1 + column));
    high1 = high1.add(FloatVector.fromArray(SPECIES, from, addend.offset1 + column + LANES));
    low2 = low2.add(FloatVector.fromArray(SPECIES, from, addend.offset2 + column));
    high2 = high2.add(FloatVector.fromArray(SPECIES, from, addend.offset2 + column + LANES));
    low3 = low3.add(FloatVector.fromArray(SPECIES, from, addend.offset3 + column));
    high3 = high3.add(FloatVector.fromArray(SPECIES, from, addend.offset3 + column + LANES));
    low4 = low4.add(FloatVector.fromArray(SPECIES, from, addend.offset4 + column));
    high4 = high4.add(FloatVector.fromArray(SPECIES, from, addend.offset4 + column + LANES));
    float[] to = out.values;
    low0.intoArray(to, out.offset0 + column);
    high0.intoArray(to, out.offset0 + column + LANES);
    low1.intoArray(to, out.offset1 + column);
    high1.intoArray(to, out.offset1 + column + LANES);
    low2.intoArray(to, out.offset2 + column);
    high2.intoArray(to, out.offset2 + column + LANES);
    low3.intoArray(to, out.offset3 + column);
    high3.intoArray(to, out.offset3 + column + LANES);
    low4.intoArray(to, out.offset4 + column);
    high4.intoArray(to, out.offset4 + column + LANES);
  }

  private static void multiplyFour(
      TileRows left,
      int depth,
      float[] panels,
      int panel,
      TileRows addend,
      TileRows out,
      int column) {
    float[] factors = left.values;
    FloatVector zero = FloatVector.zero(SPECIES);
    FloatVector low0 = zero, high0 = zero;
    FloatVector low1 = zero, high1 = zero;
    FloatVector low2 = zero, high2 = zero;
    FloatVector low3 = zero, high3 = zero;
    for (int k = 0; k < depth; k++) {
      int index = Objects.checkIndex(panel + k * WIDTH, panels.length - WIDTH + 1);
      FloatVector low = FloatVector.fromArray(SPECIES, panels, index);
      FloatVector high = FloatVector.fromArray(SPECIES, panels, index + LANES);
      FloatVector factor = FloatVector.broadcast(SPECIES, factors[left.offset0 + k]);
      low0 = factor.fma(low, low0);
      high0 = factor.fma(high, high0);
      factor = FloatVector.broadcast(SPECIES, factors[left.offset1 + k]);
      low1 = factor.fma(low, low1);
      high1 = factor.fma(high, high1);
      factor = FloatVector.broadcast(SPECIES, factors[left.offset2 + k]);
      low2 = factor.fma(low, low2);
      high2 = factor.fma(high, high2);
      factor = FloatVector.broadcast(SPECIES, factors[left.offset3 + k]);
      low3 = factor.fma(low, low3);
      high3 = factor.fma(high, high3);
    }
    float[] from = addend.values;
    low0 = low0.add(FloatVector.fromArray(SPECIES, from, addend.offset0 + column));
    high0 = high0.add(FloatVector.fromArray(SPECIES, from, addend.offset0 + column + LANES));
    low1 = low1.add(FloatVector.fromArray(SPECIES, from, addend.offset1 + column));
    high1 = high1.add(FloatVector.fromArray(SPECIES, from, addend.offset1 + column + LANES));
    low2 = low2.add(FloatVector.fromArray(SPECIES, from, addend.offset2 + column));
    high2 = high2.add(FloatVector.fromArray(SPECIES, from, addend.offset2 + column + LANES));
    low3 = low3.add(FloatVector.fromArray(SPECIES, from, addend.offset3 + column));
    high3 = high3.add(FloatVector.fromArray(SPECIES, from, addend.offset3 + column + LANES));
    float[] to = out.values;
    low0.intoArray(to, out.offset0 + column);
    high0.intoArray(to, out.offset0 + column + LANES);
    low1.intoArray(to, out.offset1 + column);
    high1.intoArray(to, out.offset1 + column + LANES);
    low2.intoArray(to, out.offset2 + column);
    high2.intoArray(to, out.offset2 + column + LANES);
    low3.intoArray(to, out.offset3 + column);
    high3.intoArray(to, out.offset3 + column + LANES);
  }

  @Override
  public void multiplyHalf(
      TileRows left,
      int depth,
      float[] panels,
      int panel,
      TileRows addend,
      TileRows out,
      int column) {
    float[] factors = left.values;
    FloatVector zero = FloatVector.zero(SPECIES);
    FloatVector sum0 = zero, sum1 = zero, sum2 = zero, sum3 = zero, sum4 = zero, sum5 = zero;
    for (int k = 0; k < depth; k++) {
      FloatVector right = FloatVector.fromArray(SPECIES, panels, panel + k * WIDTH);
      sum0 = FloatVector.broadcast(SPECIES, factors[left.offset0 + k]).fma(right, sum0);
      sum1 = FloatVector.broadcast(SPECIES, factors[left.offset1 + k]).fma(right, sum1);
      sum2 = FloatVector.broadcast(SPECIES, factors[left.offset2 + k]).fma(right, sum2);
      sum3 = FloatVector.broadcast(SPECIES, factors[left.offset3 + k]).fma(right, sum3);
      sum4 = FloatVector.broadcast(SPECIES, factors[left.offset4 + k]).fma(right, sum4);
      sum5 = FloatVector.broadcast(SPECIES, factors[left.offset5 + k]).fma(right, sum5);
    }
    float[] from = addend.values;
    sum0 = sum0.add(FloatVector.fromArray(SPECIES, from, addend.offset0 + column));
    sum1 = sum1.add(FloatVector.fromArray(SPECIES, from, addend.offset1 + column));
    sum2 = sum2.add(FloatVector.fromArray(SPECIES, from, addend.offset2 + column));
    sum3 = sum3.add(FloatVector.fromArray(SPECIES, from, addend.offset3 + column));
    sum4 = sum4.add(FloatVector.fromArray(SPECIES, from, addend.offset4 + column));
    sum5 = sum5.add(FloatVector.fromArray(SPECIES, from, addend.offset5 + column));
    float[] to = out.values;
    sum0.intoArray(to, out.offset0 + column);
    sum1.intoArray(to, out.offset1 + column);
    sum2.intoArray(to, out.offset2 + column);
    sum3.intoArray(to, out.offset3 + column);
    sum4.intoArray(to, out.offset4 + column);
    sum5.intoArray(to, out.offset5 + column);
  }

  /** Both sides advance by one constant step. With a stride of its own, either costs a fifth. */
  @Override
  public void addTransposed(TileRows left, int depth, int panel, TileRows out, int column) {
    float[] panels = left.values;
    FloatVector zero = FloatVector.zero(SPECIES);
    FloatVector low0 = zero, high0 = zero;
    FloatVector low1 = zero, high1 = zero;
    FloatVector low2 = zero, high2 = zero;
    FloatVector low3 = zero, high3 = zero;
    FloatVector low4 = zero, high4 = zero;
    FloatVector low5 = zero, high5 = zero;
    for (int k = 0; k < depth * WIDTH; k += WIDTH) {
      int index = Objects.checkIndex(panel + k, panels.length - WIDTH + 1);
      FloatVector low = FloatVector.fromArray(SPECIES, panels, index);
      FloatVector high = FloatVector.fromArray(SPECIES, panels, index + LANES);
      FloatVector factor = FloatVector.broadcast(SPECIES, panels[left.offset0 + k]);
      low0 = factor.fma(low, low0);
      high0 = factor.fma(high, high0);
      factor = FloatVector.broadcast(SPECIES, panels[left.offset1 + k]);
      low1 = factor.fma(low, low1);
      high1 = factor.fma(high, high1);
      factor = FloatVector.broadcast(SPECIES, panels[left.offset2 + k]);
      low2 = factor.fma(low, low2);
      high2 = factor.fma(high, high2);
      factor = FloatVector.broadcast(SPECIES, panels[left.offset3 + k]);
      low3 = factor.fma(low, low3);
      high3 = factor.fma(high, high3);
      factor = FloatVector.broadcast(SPECIES, panels[left.offset4 + k]);
      low4 = factor.fma(low, low4);
      high4 = factor.fma(high, high4);
      factor = FloatVector.broadcast(SPECIES, panels[left.offset5 + k]);
      low5 = factor.fma(low, low5);
      high5 = factor.fma(high, high5);
    }
    float[] from = out.values;
    low0 = low0.add(FloatVector.fromArray(SPECIES, from, out.offset0 + column));
    high0 = high0.add(FloatVector.fromArray(SPECIES, from, out.offset0 + column + LANES));
    low1 = low1.add(FloatVector.fromArray(SPECIES, from, out.offset1 + column));
    high1 = high1.add(FloatVector.fromArray(SPECIES, from, out.offset1 + column + LANES));
    low2 = low2.add(FloatVector.fromArray(SPECIES, from, out.offset2 + column));
    high2 = high2.add(FloatVector.fromArray(SPECIES, from, out.offset2 + column + LANES));
    low3 = low3.add(FloatVector.fromArray(SPECIES, from, out.offset3 + column));
    high3 = high3.add(FloatVector.fromArray(SPECIES, from, out.offset3 + column + LANES));
    low4 = low4.add(FloatVector.fromArray(SPECIES, from, out.offset4 + column));
    high4 = high4.add(FloatVector.fromArray(SPECIES, from, out.offset4 + column + LANES));
    low5 = low5.add(FloatVector.fromArray(SPECIES, from, out.offset5 + column));
    high5 = high5.add(FloatVector.fromArray(SPECIES, from, out.offset5 + column + LANES));
    float[] to = out.values;
    low0.intoArray(to, out.offset0 + column);
    high0.intoArray(to, out.offset0 + column + LANES);
    low1.intoArray(to, out.offset1 + column);
    high1.intoArray(to, out.offset1 + column + LANES);
    low2.intoArray(to, out.offset2 + column);
    high2.intoArray(to, out.offset2 + column + LANES);
    low3.intoArray(to, out.offset3 + column);
    high3.intoArray(to, out.offset3 + column + LANES);
    low4.intoArray(to, out.offset4 + column);
    high4.intoArray(to, out.offset4 + column + LANES);
    low5.intoArray(to, out.offset5 + column);
    high5.intoArray(to, out.offset5 + column + LANES);
  }

  /**
   * Five rows, because with six neighbouring loads the JIT spills. Missing rows take values from
   * past the last column, so the last real row is stored after them.
   */
  @Override
  public void addTransposedUnpacked(
      MatrixCursor left, MatrixCursor right, int depth, TileRows out, int column) {
    float[] factors = left.values;
    float[] values = right.values;
    int leftOffset = left.offset;
    int leftStep = left.stride;
    int rightOffset = right.offset + column;
    int rightStep = right.stride;
    FloatVector zero = FloatVector.zero(SPECIES);
    FloatVector low0 = zero, high0 = zero;
    FloatVector low1 = zero, high1 = zero;
    FloatVector low2 = zero, high2 = zero;
    FloatVector low3 = zero, high3 = zero;
    FloatVector low4 = zero, high4 = zero;
    for (int k = 0; k < depth; k++, leftOffset += leftStep, rightOffset += rightStep) {
      FloatVector low = FloatVector.fromArray(SPECIES, values, rightOffset);
      FloatVector high = FloatVector.fromArray(SPECIES, values, rightOffset + LANES);
      FloatVector factor = FloatVector.broadcast(SPECIES, factors[leftOffset]);
      low0 = factor.fma(low, low0);
      high0 = factor.fma(high, high0);
      factor = FloatVector.broadcast(SPECIES, factors[leftOffset + 1]);
      low1 = factor.fma(low, low1);
      high1 = factor.fma(high, high1);
      factor = FloatVector.broadcast(SPECIES, factors[leftOffset + 2]);
      low2 = factor.fma(low, low2);
      high2 = factor.fma(high, high2);
      factor = FloatVector.broadcast(SPECIES, factors[leftOffset + 3]);
      low3 = factor.fma(low, low3);
      high3 = factor.fma(high, high3);
      factor = FloatVector.broadcast(SPECIES, factors[leftOffset + 4]);
      low4 = factor.fma(low, low4);
      high4 = factor.fma(high, high4);
    }
    float[] sums = out.values;
    low0 = low0.add(FloatVector.fromArray(SPECIES, sums, out.offset0 + column));
    high0 = high0.add(FloatVector.fromArray(SPECIES, sums, out.offset0 + column + LANES));
    low1 = low1.add(FloatVector.fromArray(SPECIES, sums, out.offset1 + column));
    high1 = high1.add(FloatVector.fromArray(SPECIES, sums, out.offset1 + column + LANES));
    low2 = low2.add(FloatVector.fromArray(SPECIES, sums, out.offset2 + column));
    high2 = high2.add(FloatVector.fromArray(SPECIES, sums, out.offset2 + column + LANES));
    low3 = low3.add(FloatVector.fromArray(SPECIES, sums, out.offset3 + column));
    high3 = high3.add(FloatVector.fromArray(SPECIES, sums, out.offset3 + column + LANES));
    low4 = low4.add(FloatVector.fromArray(SPECIES, sums, out.offset4 + column));
    high4 = high4.add(FloatVector.fromArray(SPECIES, sums, out.offset4 + column + LANES));
    low4.intoArray(sums, out.offset4 + column);
    high4.intoArray(sums, out.offset4 + column + LANES);
    low3.intoArray(sums, out.offset3 + column);
    high3.intoArray(sums, out.offset3 + column + LANES);
    low2.intoArray(sums, out.offset2 + column);
    high2.intoArray(sums, out.offset2 + column + LANES);
    low1.intoArray(sums, out.offset1 + column);
    high1.intoArray(sums, out.offset1 + column + LANES);
    low0.intoArray(sums, out.offset0 + column);
    high0.intoArray(sums, out.offset0 + column + LANES);
  }

  @Override
  public void addTransposedUnpackedHalf(
      MatrixCursor left, MatrixCursor right, int depth, TileRows out, int column) {
    float[] factors = left.values;
    float[] values = right.values;
    int leftOffset = left.offset;
    int leftStep = left.stride;
    int rightOffset = right.offset + column;
    int rightStep = right.stride;
    FloatVector zero = FloatVector.zero(SPECIES);
    FloatVector sum0 = zero, sum1 = zero, sum2 = zero, sum3 = zero, sum4 = zero;
    for (int k = 0; k < depth; k++, leftOffset += leftStep, rightOffset += rightStep) {
      FloatVector row = FloatVector.fromArray(SPECIES, values, rightOffset);
      sum0 = FloatVector.broadcast(SPECIES, factors[leftOffset]).fma(row, sum0);
      sum1 = FloatVector.broadcast(SPECIES, factors[leftOffset + 1]).fma(row, sum1);
      sum2 = FloatVector.broadcast(SPECIES, factors[leftOffset + 2]).fma(row, sum2);
      sum3 = FloatVector.broadcast(SPECIES, factors[leftOffset + 3]).fma(row, sum3);
      sum4 = FloatVector.broadcast(SPECIES, factors[leftOffset + 4]).fma(row, sum4);
    }
    float[] sums = out.values;
    sum0 = sum0.add(FloatVector.fromArray(SPECIES, sums, out.offset0 + column));
    sum1 = sum1.add(FloatVector.fromArray(SPECIES, sums, out.offset1 + column));
    sum2 = sum2.add(FloatVector.fromArray(SPECIES, sums, out.offset2 + column));
    sum3 = sum3.add(FloatVector.fromArray(SPECIES, sums, out.offset3 + column));
    sum4 = sum4.add(FloatVector.fromArray(SPECIES, sums, out.offset4 + column));
    sum4.intoArray(sums, out.offset4 + column);
    sum3.intoArray(sums, out.offset3 + column);
    sum2.intoArray(sums, out.offset2 + column);
    sum1.intoArray(sums, out.offset1 + column);
    sum0.intoArray(sums, out.offset0 + column);
  }

  @Override
  public void pack(
      float[] source, int from, int step, int count, float[] panels, int to, int panelSize) {
    for (int panel = 0; panel < count; panel++, from += step, to += panelSize) {
      FloatVector.fromArray(SPECIES, source, from).intoArray(panels, to);
      FloatVector.fromArray(SPECIES, source, from + LANES).intoArray(panels, to + LANES);
    }
  }
}
