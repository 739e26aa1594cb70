package tempograph.series.vbnar;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import tempograph.compute.Device;
import tempograph.compute.kernel.variational.BatchedMatrix;
import tempograph.compute.kernel.variational.FitTasks;
import tempograph.compute.kernel.variational.VariationalBackend;
import tempograph.compute.kernel.variational.VariationalKernels;
import tempograph.parallel.ParallelLoop;

/** The weighted cross products {@code left' diag(weights) right}, batched on a device's kernels. */
public final class CrossProducts {
  /** Two sets of columns, each of the length of {@code weights}. A row of weight 0 is skipped. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Problem(List<double[]> left, List<double[]> right, double[] weights) {
    private int[] findWeightedRows() {
      var rows = new int[weights.length];
      int count = 0;
      for (int row = 0; row < weights.length; row++) {
        rows[count] = row;
        count += weights[row] == 0 ? 0 : 1;
      }
      return Arrays.copyOf(rows, count);
    }

    /** By column, padded with zeros to {@code depth} rows. */
    private double[] packLeft(int[] rows, int depth) {
      var packed = new double[left.size() * depth];
      for (int column = 0; column < left.size(); column++) {
        double[] values = left.get(column);
        for (int index = 0; index < rows.length; index++) {
          packed[column * depth + index] = values[rows[index]];
        }
      }
      return packed;
    }

    /** By row, times the weights, and padded with zeros to {@code depth} rows. */
    private double[] packRight(int[] rows, int depth) {
      int width = right.size();
      var packed = new double[depth * width];
      for (int column = 0; column < width; column++) {
        double[] values = right.get(column);
        for (int index = 0; index < rows.length; index++) {
          packed[index * width + column] = values[rows[index]] * weights[rows[index]];
        }
      }
      return packed;
    }
  }

  private final VariationalKernels kernels;
  private final BatchedMatrix left, right, products;

  /** Allocates the matrices that all batches of one queue reuse. */
  private CrossProducts(VariationalKernels kernels, Problem first) {
    this.kernels = kernels;
    left = kernels.allocateMatrix(first.left.size(), first.weights.length);
    right = kernels.allocateMatrix(first.weights.length, first.right.size());
    products = kernels.allocateMatrix(first.left.size(), first.right.size());
  }

  /**
   * Returns each problem's products, by left and then by right column. All problems have the same
   * positive numbers of rows and columns.
   */
  public static List<double[]> compute(Device device, List<Problem> problems) {
    Problem first = problems.getFirst();
    long leftCount = first.left.size(), rightCount = first.right.size();
    long valueCount = leftCount * rightCount + (leftCount + rightCount) * first.weights.length;
    VariationalBackend backend = BatchScheduler.requireBackend(device);
    VariationalBackend.Plan plan = backend.plan(problems.size(), Double.BYTES * valueCount);
    List<List<Problem>> queues =
        problems.stream()
            .gather(Gatherers.windowFixed(Math.ceilDiv(problems.size(), plan.queueCount())))
            .toList();
    return ParallelLoop.mapTasks(
            Math.max(device.hostThreads(), queues.size()),
            queues.size(),
            queue -> {
              try (VariationalKernels kernels = backend.open(plan.batchSize(), plan)) {
                var multiplier = new CrossProducts(kernels, first);
                return queues.get(queue).stream()
                    .gather(Gatherers.windowFixed(plan.batchSize()))
                    .flatMap(batch -> multiplier.multiplyBatch(batch).stream())
                    .toList();
              }
            })
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  private List<double[]> multiplyBatch(List<Problem> batch) {
    List<int[]> rows = batch.stream().map(Problem::findWeightedRows).toList();
    int depth = rows.stream().mapToInt(each -> each.length).reduce(1, Math::max);
    BatchedMatrix leftBlock = left.block(0, 0, left.rows(), depth);
    kernels.select(IntStream.range(0, batch.size()).toArray());
    kernels.write(
        FitTasks.mapFits(batch.size(), index -> batch.get(index).packLeft(rows.get(index), depth)),
        leftBlock);
    kernels.write(
        FitTasks.mapFits(batch.size(), index -> batch.get(index).packRight(rows.get(index), depth)),
        right.rows(0, depth));
    kernels.multiply(1, leftBlock, false, right.rows(0, depth), false, products);
    return kernels.read(products);
  }
}
