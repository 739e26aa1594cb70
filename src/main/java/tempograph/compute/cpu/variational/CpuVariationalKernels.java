package tempograph.compute.cpu.variational;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.cpu.loops.DoubleLoops;
import tempograph.compute.kernel.dense.DeviceBuffer;
import tempograph.compute.kernel.variational.BatchedMatrix;
import tempograph.compute.kernel.variational.CoordinateUpdateBuffers;
import tempograph.compute.kernel.variational.JointStep;
import tempograph.compute.kernel.variational.VariationalKernels;
import tempograph.parallel.ParallelLoop;

/** The series model's kernels on the heap. They run within their calls. */
final class CpuVariationalKernels implements VariationalKernels {
  /** The multiply-adds that amortize the start of a thread. */
  private static final long WORK_PER_THREAD = 2_000_000;

  private final DoubleLoops loops;
  private final int fits;
  private final DoubleGemm[] gemms;
  private int[] selected;

  @SuppressWarnings("ArrayRecordComponent")
  private record Heap(double[][] fits) implements DeviceBuffer {}

  CpuVariationalKernels(DoubleLoops loops, int fits, int threadCount) {
    this.loops = loops;
    this.fits = fits;
    selected = IntStream.range(0, fits).toArray();
    gemms = new DoubleGemm[threadCount];
    for (int thread = 0; thread < threadCount; thread++) {
      gemms[thread] = new DoubleGemm(loops);
    }
  }

  static double[] getArray(BatchedMatrix matrix, int fit) {
    return ((Heap) matrix.buffer()).fits[fit];
  }

  @Override
  public BatchedMatrix allocateMatrix(int rows, int columns) {
    int size = BatchedMatrix.checkedSize(CpuDevice.NAME, rows, columns);
    return new BatchedMatrix(new Heap(new double[fits][size]), 0, rows, columns, columns);
  }

  @Override
  public void select(int[] fits) {
    selected = fits.clone();
  }

  @Override
  public void write(List<double[]> values, BatchedMatrix target) {
    for (int index = 0; index < selected.length; index++) {
      copy(values.get(index), createPackedView(target), getArray(target, selected[index]), target);
    }
  }

  @Override
  public List<double[]> read(BatchedMatrix source) {
    List<double[]> results = new ArrayList<>();
    for (int fit : selected) {
      results.add(new double[source.size()]);
      copy(getArray(source, fit), source, results.getLast(), createPackedView(source));
    }
    return results;
  }

  private static BatchedMatrix createPackedView(BatchedMatrix shape) {
    return new BatchedMatrix(shape.buffer(), 0, shape.rows(), shape.columns(), shape.columns());
  }

  @Override
  public void copy(BatchedMatrix source, BatchedMatrix target) {
    for (int fit : selected) {
      copy(getArray(source, fit), source, getArray(target, fit), target);
    }
  }

  private static void copy(double[] from, BatchedMatrix source, double[] to, BatchedMatrix target) {
    if (source.stride() == source.columns() && target.stride() == source.columns()) {
      System.arraycopy(from, source.offset(), to, target.offset(), source.size());
      return;
    }
    for (int row = 0; row < source.rows(); row++) {
      System.arraycopy(from, source.at(row, 0), to, target.at(row, 0), source.columns());
    }
  }

  @Override
  public void clear(BatchedMatrix target) {
    for (int fit : selected) {
      DoubleGemm.clear(target, fit);
    }
  }

  /** Threads take disjoint columns, so the result is bit-identical for any thread count. */
  @Override
  public void multiply(
      double scale,
      BatchedMatrix left,
      boolean leftTransposed,
      BatchedMatrix right,
      boolean accumulates,
      BatchedMatrix out) {
    int panelCount = Math.ceilDiv(out.columns(), loops.width());
    long work = (long) out.size() * right.rows();
    int threadCount = Math.clamp(Math.min(panelCount, work / WORK_PER_THREAD), 1, gemms.length);
    for (int fit : selected) {
      if (!accumulates) {
        DoubleGemm.clear(out, fit);
      }
      if (threadCount == 1) {
        gemms[0].add(scale, left, leftTransposed, right, out, fit);
        continue;
      }
      ParallelLoop.runTasks(
          threadCount,
          threadCount,
          thread -> {
            int first = panelCount * thread / threadCount * loops.width();
            int end =
                Math.min(panelCount * (thread + 1) / threadCount * loops.width(), out.columns());
            BatchedMatrix factors = right.block(0, first, right.rows(), end - first);
            BatchedMatrix outBlock = out.block(0, first, out.rows(), end - first);
            gemms[thread].add(scale, left, leftTransposed, factors, outBlock, fit);
          });
    }
  }

  @Override
  public void extendMoments(BatchedMatrix moments, int seriesCount, BatchedMatrix boundaryRows) {
    int laggedCount = moments.columns() - seriesCount;
    for (int fit : selected) {
      double[] sums = getArray(moments, fit);
      double[] terms = getArray(boundaryRows, fit);
      for (int row = 0; row < laggedCount; row++) {
        for (int column = 0; column < seriesCount; column++) {
          sums[moments.at(row + seriesCount, column)] = sums[moments.at(column, row + seriesCount)];
        }
        int to = moments.at(row + seriesCount, seriesCount);
        System.arraycopy(sums, moments.at(row, 0), sums, to, laggedCount);
        loops.addScaled(
            terms[boundaryRows.at(0, row)], terms, boundaryRows.at(0, 0), sums, to, laggedCount);
        loops.addScaled(
            -terms[boundaryRows.at(1, row)], terms, boundaryRows.at(1, 0), sums, to, laggedCount);
      }
    }
  }

  @Override
  public void updateRows(CoordinateUpdateBuffers sweep, int first, int count) {
    for (int fit : selected) {
      new CoordinateUpdater(loops, sweep, fit).run(first, count);
    }
  }

  @Override
  public void extrapolate(BatchedMatrix mean, BatchedMatrix previousMean, BatchedMatrix momentum) {
    for (int fit : selected) {
      double factor = getArray(momentum, fit)[momentum.offset()];
      double[] values = getArray(mean, fit);
      double[] previousValues = getArray(previousMean, fit);
      if (factor < 0) {
        copy(previousValues, previousMean, values, mean);
        continue;
      }
      for (int row = 0; row < mean.rows(); row++) {
        extrapolateRow(
            factor,
            values,
            mean.at(row, 0),
            previousValues,
            previousMean.at(row, 0),
            mean.columns());
      }
    }
  }

  private static void extrapolateRow(
      double factor, double[] values, int from, double[] previousValues, int to, int count) {
    for (int index = 0; index < count; index++) {
      double value = values[from + index];
      values[from + index] = value + factor * (value - previousValues[to + index]);
      previousValues[to + index] = value;
    }
  }

  /** In place, which avoids a copy of the Gram matrix. */
  @Override
  public void applyJointStep(CoordinateUpdateBuffers sweep, BatchedMatrix residual) {
    for (int fit : selected) {
      double[] precision = getArray(sweep.precision(), fit);
      double slab = getArray(sweep.settings(), fit)[CoordinateUpdateBuffers.SLAB];
      new JointStep(
              sweep,
              getArray(sweep.gram(), fit),
              sweep.gram(),
              precision,
              getArray(sweep.inclusion(), fit))
          .apply(getArray(sweep.mean(), fit), getArray(residual, fit), slab);
    }
  }

  @Override
  public void close() {
    // The garbage collector frees the heap.
  }
}
