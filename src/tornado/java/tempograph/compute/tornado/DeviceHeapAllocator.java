package tempograph.compute.tornado;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import tempograph.compute.OutOfDeviceMemoryException;
import tempograph.compute.kernel.dense.DeviceBuffer;
import tempograph.compute.kernel.dense.Matrix;

/** Sub-allocates the one array that a device program uses. Sizes count its elements. */
final class DeviceHeapAllocator {
  /** A cache line of floats. */
  static final int ALIGNMENT = 16;

  private final String device;
  private final int size;
  private final int elementBytes;

  /** The sizes of the free ranges, by start offset. */
  private final NavigableMap<Integer, Integer> freeRanges = new TreeMap<>();

  record Block(int start, int size) implements DeviceBuffer {}

  DeviceHeapAllocator(String device, int size, int elementBytes) {
    this.device = device;
    this.size = size;
    this.elementBytes = elementBytes;
    freeRanges.put(0, size);
  }

  /** The array index of the first value of {@code matrix}. */
  static int getAddress(Matrix matrix) {
    return (int) (((Block) matrix.buffer()).start + matrix.offset());
  }

  int getSize() {
    return size;
  }

  /** A contiguous matrix, in the first free range that holds it. */
  Matrix allocate(int rowCount, int columnCount) {
    long alignedSize =
        Math.ceilDiv(Math.max((long) rowCount * columnCount, 1), ALIGNMENT) * ALIGNMENT;
    Map.Entry<Integer, Integer> range =
        freeRanges.entrySet().stream()
            .filter(each -> each.getValue() >= alignedSize)
            .findFirst()
            .orElseThrow(() -> new OutOfDeviceMemoryException(device, alignedSize * elementBytes));
    Block block = new Block(range.getKey(), (int) alignedSize);
    int remainder = range.getValue() - block.size;
    freeRanges.remove(block.start);
    if (remainder > 0) {
      freeRanges.put(block.start + block.size, remainder);
    }
    return new Matrix(block, 0, rowCount, columnCount, columnCount);
  }

  void free(Matrix matrix) {
    Block block = (Block) matrix.buffer();
    Integer nextRangeSize = freeRanges.remove(block.start + block.size);
    int freed = block.size + (nextRangeSize == null ? 0 : nextRangeSize);
    Map.Entry<Integer, Integer> previousRange = freeRanges.lowerEntry(block.start);
    boolean isAdjacent =
        previousRange != null && previousRange.getKey() + previousRange.getValue() == block.start;
    freeRanges.merge(isAdjacent ? previousRange.getKey() : block.start, freed, Integer::sum);
  }
}
