package tempograph.compute.tornado;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import tempograph.compute.kernel.dense.DeviceBuffer;
import tempograph.compute.kernel.dense.Matrix;

/** The host's bookkeeping, against brute force. */
final class TornadoQueueIT {
  private static final int SIZE = 96;
  private final Random random = new Random(1);

  @Test
  void blocksNeverOverlapAndFreedBlocksCoalesce() {
    DeviceHeapAllocator heap = new DeviceHeapAllocator("test", 1 << 16, Float.BYTES);
    List<Matrix> allocated = new ArrayList<>();
    for (int round = 0; round < 2000; round++) {
      if (allocated.size() > random.nextInt(40)) {
        heap.free(allocated.remove(random.nextInt(allocated.size())));
        continue;
      }
      Matrix added = heap.allocate(random.nextInt(20), random.nextInt(20));
      int start = DeviceHeapAllocator.getAddress(added);
      assertThat(allocated)
          .allMatch(other ->
              DeviceHeapAllocator.getAddress(other) + other.size() <= start
                  || start + added.size() <= DeviceHeapAllocator.getAddress(other));
      allocated.add(added);
    }
    allocated.forEach(heap::free);
    assertThat(DeviceHeapAllocator.getAddress(heap.allocate(1, 1 << 16))).isZero();
  }

  /** Two instructions may share a phase only if no value is touched by two groups. */
  @Test
  void noRaceIsLeftWithinAPhase() {
    DeviceBuffer block = new DeviceHeapAllocator.Block(0, SIZE);
    int chained = 0;
    for (int round = 0; round < 20_000; round++) {
      MatrixAccess first = createAccess(block);
      MatrixAccess second = createAccess(block);
      LaunchScheduler scheduler = new LaunchScheduler();
      scheduler.add(List.of(), List.of(first));
      scheduler.add(List.of(), List.of(second));
      if (scheduler.getPhases().size() == 1) {
        Map<Long, Integer> groups = mapGroupsByOffset(first);
        for (var use : mapGroupsByOffset(second).entrySet()) {
          if (groups.containsKey(use.getKey())) {
            assertThat(use.getValue()).isNotNegative().isEqualTo(groups.get(use.getKey()));
            chained++;
          }
        }
      }
    }
    assertThat(chained).isPositive();
  }

  private MatrixAccess createAccess(DeviceBuffer block) {
    int stride = 6 + 2 * random.nextInt(2);
    Matrix matrix =
        new Matrix(
            block, random.nextInt(20), random.nextInt(8), random.nextInt(stride + 1), stride);
    return new MatrixAccess(matrix, true, random.nextInt(3));
  }

  /** The group that uses each offset; -1 for any. */
  private static Map<Long, Integer> mapGroupsByOffset(MatrixAccess access) {
    Matrix matrix = access.matrix();
    Map<Long, Integer> groups = new HashMap<>();
    for (int row = 0; row < matrix.rows(); row++) {
      for (int column = 0; column < matrix.columns(); column++) {
        groups.put(
            matrix.offset() + (long) row * matrix.stride() + column,
            access.rowsPerGroup() == MatrixAccess.UNPARTITIONED ? -1 : row / access.rowsPerGroup());
      }
    }
    return groups;
  }
}
