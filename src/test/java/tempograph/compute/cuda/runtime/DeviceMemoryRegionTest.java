package tempograph.compute.cuda.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import tempograph.compute.kernel.dense.Matrix;

final class DeviceMemoryRegionTest {
  private static final CudaBuffer BUFFER = new CudaBuffer(null, 1L << 40);

  @Test
  void viewsThatShareAValueOverlap() {
    SplittableRandom random = new SplittableRandom(0);
    for (int trial = 0; trial < 20_000; trial++) {
      Matrix first = createView(random);
      Matrix second = createView(random);
      if (getOffsets(first).intersects(getOffsets(second))) {
        assertThat(DeviceMemoryRegion.of(first).overlaps(DeviceMemoryRegion.of(second)))
            .as("%s %s", first, second)
            .isTrue();
      }
    }
  }

  @Test
  void disjointRowsAndColumnsDoNotOverlap() {
    Matrix whole = new Matrix(BUFFER, 3, 10, 8, 8);
    DeviceMemoryRegion left = DeviceMemoryRegion.of(whole.columns(0, 4).rows(2, 5));
    assertThat(left.overlaps(DeviceMemoryRegion.of(whole.columns(4, 4)))).isFalse();
    assertThat(DeviceMemoryRegion.of(whole.columns(4, 4)).overlaps(left)).isFalse();
    assertThat(left.overlaps(DeviceMemoryRegion.of(whole.rows(7, 3)))).isFalse();
    assertThat(left.overlaps(DeviceMemoryRegion.of(whole.rows(3, 0)))).isFalse();
  }

  private static Matrix createView(SplittableRandom random) {
    int stride = random.nextInt(4, 7);
    return new Matrix(
        BUFFER, random.nextInt(20), random.nextInt(4), random.nextInt(stride + 1), stride);
  }

  private static BitSet getOffsets(Matrix matrix) {
    BitSet values = new BitSet();
    for (int row = 0; row < matrix.rows(); row++) {
      int start = (int) matrix.offset() + row * matrix.stride();
      values.set(start, start + matrix.columns());
    }
    return values;
  }
}
