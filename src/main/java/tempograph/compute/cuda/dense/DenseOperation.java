package tempograph.compute.cuda.dense;

import static tempograph.compute.cuda.runtime.KernelArgument.reads;
import static tempograph.compute.cuda.runtime.KernelArgument.writes;
import static tempograph.compute.cuda.runtime.LaunchConfig.WARP_SIZE;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tempograph.compute.cuda.runtime.CudaBuffer;
import tempograph.compute.cuda.runtime.DeviceMemoryRegion;
import tempograph.compute.cuda.runtime.KernelArgument;
import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.cuda.runtime.StructArgument;
import tempograph.compute.kernel.dense.Matrix;

/**
 * One {@code Operation} of dense.cu. Each value of {@code out} gets a sum of {@code depth} terms.
 *
 * @param right the second factor of each term, if it has one
 * @param leftPeriod row {@code r} of {@code out} reads row {@code r % leftPeriod} of {@code left}
 * @param fullRowCount later rows lack the last term
 */
public record DenseOperation(
    Mode mode,
    Matrix out,
    Factor left,
    @Nullable Factor right,
    int leftPeriod,
    int depth,
    int fullRowCount) {
  private static final int THREADS = 256;
  private static final int VALUES_PER_THREAD = 4;
  private static final int MAX_OPERATIONS = 44;

  /** The warps of a block share any sum that is deeper than this. */
  private static final int MAX_SHALLOW_DEPTH = 8;

  /** This many values fill a GPU without a division of their depth. */
  private static final int MIN_DEEP_VECTORIZED_SIZE = 1 << 18;

  private static final int SHALLOW = 0;
  private static final int VECTORIZED = 1;
  private static final int DEEP = 2;

  public enum Mode {
    COPY,
    ASSIGN,
    ACCUMULATE
  }

  /** The floats between values of {@code matrix}, along each index of a term. */
  record Factor(Matrix matrix, int rowStride, int columnStride, long depthStride) {}

  static DenseOperation clear(Matrix out) {
    return sum(Mode.ASSIGN, out, new Factor(out, 0, 0, 0), 0);
  }

  static DenseOperation copy(Matrix source, Matrix out) {
    var left = new Factor(source, source.stride(), 1, 0);
    return new DenseOperation(Mode.COPY, out, left, null, source.rows(), 0, out.rows());
  }

  static DenseOperation sum(Mode mode, Matrix out, Factor terms, int depth) {
    return new DenseOperation(mode, out, terms, null, out.rows(), depth, out.rows());
  }

  /** Row {@code r} of {@code source} goes to row {@code r % sums.rows()}. */
  public static DenseOperation sumRows(Mode mode, Matrix source, Matrix sums) {
    var left = new Factor(source, source.stride(), 1, (long) sums.rows() * source.stride());
    int depth = Math.ceilDiv(source.rows(), sums.rows());
    int fullRowCount = source.rows() - (depth - 1) * sums.rows();
    return new DenseOperation(mode, sums, left, null, sums.rows(), depth, fullRowCount);
  }

  static DenseOperation multiply(Mode mode, GemmOperands product, Matrix out) {
    Matrix left = product.left();
    Matrix right = product.right();
    return new DenseOperation(
        mode,
        out,
        product.leftTransposed()
            ? new Factor(left, 1, 0, left.stride())
            : new Factor(left, left.stride(), 0, 1),
        product.rightTransposed()
            ? new Factor(right, 0, right.stride(), 1)
            : new Factor(right, 0, 1, right.stride()),
        out.rows(),
        product.getDepth(),
        out.rows());
  }

  /**
   * Gives the result of running {@code operations} in order, with the independent ones together.
   */
  public static void runAll(KernelLauncher gpu, List<DenseOperation> operations) {
    List<List<DenseOperation>> launches = new ArrayList<>();
    for (DenseOperation operation : operations) {
      if (operation.out.size() == 0) {
        continue;
      }
      int index = launches.size();
      while (index > 0 && launches.get(index - 1).stream().noneMatch(operation::conflictsWith)) {
        index--;
      }
      while (index < launches.size() && launches.get(index).size() == MAX_OPERATIONS) {
        index++;
      }
      if (index == launches.size()) {
        launches.add(new ArrayList<>());
      }
      launches.get(index).add(operation);
    }
    launches.forEach(independent -> launch(gpu, independent));
  }

  private boolean conflictsWith(DenseOperation other) {
    return accesses(other.out) || other.accesses(out);
  }

  private boolean accesses(Matrix matrix) {
    DeviceMemoryRegion region = DeviceMemoryRegion.of(matrix);
    return region.overlaps(DeviceMemoryRegion.of(out))
        || region.overlaps(DeviceMemoryRegion.of(left.matrix))
        || (right != null && region.overlaps(DeviceMemoryRegion.of(right.matrix)));
  }

  private static void launch(KernelLauncher gpu, List<DenseOperation> operations) {
    var struct = new StructArgument();
    int blockCount = 0;
    for (DenseOperation operation : operations) {
      blockCount = operation.appendTo(struct, blockCount);
    }
    gpu.launch("dense/runOperations", LaunchConfig.of(blockCount, THREADS), struct);
  }

  /** The value of {@code enum Mode} in dense.cu. */
  private static int getModeCode(Mode mode) {
    return switch (mode) {
      case COPY -> 0;
      case ASSIGN -> 1;
      case ACCUMULATE -> 2;
    };
  }

  private int selectSchedule() {
    boolean isVectorizable =
        right == null
            && left.columnStride == 1
            && CudaBuffer.hasVectorRows(out)
            && CudaBuffer.hasVectorRows(left.matrix);
    if (isVectorizable && (depth <= MAX_SHALLOW_DEPTH || out.size() >= MIN_DEEP_VECTORIZED_SIZE)) {
      return VECTORIZED;
    }
    return depth > MAX_SHALLOW_DEPTH ? DEEP : SHALLOW;
  }

  /** Returns the block after this operation's last one. */
  private int appendTo(StructArgument struct, int firstBlock) {
    int schedule = selectSchedule();
    long blockCount =
        Math.ceilDiv(out.size(), schedule == DEEP ? WARP_SIZE : THREADS * VALUES_PER_THREAD);
    int endBlock = Math.toIntExact(firstBlock + blockCount);

    struct.add(writes(out), reads(DeviceMemoryRegion.of(left.matrix)));
    struct.add(right == null ? KernelArgument.NULL : reads(DeviceMemoryRegion.of(right.matrix)));
    struct.add(left.depthStride, left.rowStride, left.columnStride);
    struct.add(right == null ? 0 : (int) right.depthStride, right == null ? 0 : right.columnStride);
    struct.add(leftPeriod, depth, fullRowCount, getModeCode(mode), schedule, endBlock);
    return endBlock;
  }
}
