package tempograph.compute.cuda.variational;

import static tempograph.compute.cuda.runtime.LaunchConfig.BLOCK_THREADS;

import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import tempograph.compute.cuda.CudaArena;
import tempograph.compute.cuda.CudaBackend;
import tempograph.compute.cuda.runtime.AsyncUploader;
import tempograph.compute.cuda.runtime.BatchedBuffer;
import tempograph.compute.cuda.runtime.DeviceMemoryRegion;
import tempograph.compute.cuda.runtime.KernelArgument;
import tempograph.compute.cuda.runtime.KernelLauncher;
import tempograph.compute.cuda.runtime.LaunchConfig;
import tempograph.compute.kernel.variational.BatchedMatrix;
import tempograph.compute.kernel.variational.CoordinateUpdateBuffers;
import tempograph.parallel.ParallelLoop;

/**
 * The matrices of one batch on a GPU, the selection of fits, and transfers to and from the host.
 */
final class CudaBatchedMatrices implements AutoCloseable {
  /** Fits are uploaded together, in transfers of about this many values. */
  private static final int TRANSFER_SIZE = 1 << 20;

  /** From this many values, a transfer is packed or unpacked by several threads. */
  private static final int MIN_PARALLEL_SIZE = 1 << 17;

  /** A striding kernel has at least about this many blocks in all, if its items allow. */
  private static final int STRIDING_BLOCKS = 4096;

  private static final int BATCHED_MATRIX_BYTES = 32;

  private final KernelLauncher gpu;
  private final AsyncUploader uploader;
  private final BatchDownloader downloader;
  private final CudaArena arena;
  private final int fitCount;
  private final DeviceMemoryRegion selection;
  private final Map<Object, DeviceMemoryRegion> constants = new HashMap<>();
  private final Map<Object, BatchedMatrix> scratchMatrices = new HashMap<>();
  private int[] selected = {};

  CudaBatchedMatrices(CudaBackend backend, BatchDownloader downloader, int fitCount) {
    this.downloader = downloader;
    gpu = backend.gpu;
    uploader = backend.uploader;
    arena = new CudaArena(backend);
    this.fitCount = fitCount;
    selection = arena.allocate((long) fitCount * Double.BYTES);
    selectFits(IntStream.range(0, fitCount).toArray());
  }

  BatchedMatrix allocateMatrix(int rowCount, int columnCount) {
    int size = BatchedMatrix.checkedSize(gpu.properties.getName(), rowCount, columnCount);
    DeviceMemoryRegion region = arena.allocate((long) fitCount * size * Double.BYTES);
    return new BatchedMatrix(
        new BatchedBuffer(region, size), 0, rowCount, columnCount, columnCount);
  }

  void selectFits(int[] fitIndices) {
    if (!Arrays.equals(fitIndices, selected)) {
      selected = fitIndices.clone();
      upload(Arrays.stream(fitIndices).asDoubleStream().toArray(), selection);
    }
  }

  int getSelectedCount() {
    return selected.length;
  }

  /** Values that all fits share. They are uploaded once for each {@code key}. */
  KernelArgument getConstants(Object key, Supplier<double[]> supplier) {
    return KernelArgument.reads(
        constants.computeIfAbsent(
            key,
            _ -> {
              double[] values = supplier.get();
              DeviceMemoryRegion region = arena.allocate((long) values.length * Double.BYTES);
              upload(values, region);
              return region;
            }));
  }

  /** The table that {@code getSegment} in stack.cuh reads. */
  KernelArgument getSegmentTable(List<Integer> bounds) {
    return getConstants(
        List.of("segments", bounds),
        () -> {
          double[] table = new double[2 * bounds.getLast()];
          for (int segment = 0; segment + 1 < bounds.size(); segment++) {
            int start = bounds.get(segment);
            int end = bounds.get(segment + 1);
            for (int seriesCount = start; seriesCount < end; seriesCount++) {
              table[2 * seriesCount] = start;
              table[2 * seriesCount + 1] = end - start;
            }
          }
          return table;
        });
  }

  /** A matrix that is allocated once for each {@code name} and size. */
  BatchedMatrix getScratch(String name, int rowCount, int columnCount) {
    return scratchMatrices.computeIfAbsent(
        List.of(name, rowCount, columnCount), _ -> allocateMatrix(rowCount, columnCount));
  }

  private void upload(double[] values, DeviceMemoryRegion target) {
    upload(List.of(values), 1, values.length, createPackedArgument(target, 1, values.length));
  }

  private void upload(List<double[]> values, int rowCount, int columnCount, KernelArgument target) {
    uploader.upload(
        Math.toIntExact((long) values.size() * rowCount * columnCount * Double.BYTES),
        bytes -> packValues(values, rowCount * columnCount, bytes.asDoubleBuffer()),
        staging ->
            copy(
                createPackedArgument(staging, rowCount, columnCount),
                target,
                rowCount * columnCount,
                values.size()));
  }

  private static void packValues(List<double[]> values, int size, DoubleBuffer target) {
    ParallelLoop.runTasks(
        countCopyThreads(target), values.size(), fit -> target.put(fit * size, values.get(fit)));
  }

  /** The number of host threads that copy to or from {@code buffer}. */
  static int countCopyThreads(DoubleBuffer buffer) {
    return buffer.capacity() < MIN_PARALLEL_SIZE ? 1 : ParallelLoop.getThreadLimit();
  }

  void write(List<double[]> values, BatchedMatrix target) {
    int step = Math.max(TRANSFER_SIZE / target.size(), 1);
    for (int first = 0; first < selected.length; first += step) {
      List<double[]> part = values.subList(first, Math.min(first + step, selected.length));
      upload(part, target.rows(), target.columns(), createArgument(target, first));
    }
  }

  List<double[]> read(BatchedMatrix source) {
    int size = source.size();
    int step = Math.clamp(BatchDownloader.BUFFER_SIZE / size, 1, selected.length);
    List<double[]> all = new ArrayList<>();
    for (int first = 0; first < selected.length; first += step) {
      int count = Math.min(step, selected.length - first);
      DeviceMemoryRegion staged = gpu.scratch.allocate((long) count * size * Double.BYTES);
      copy(
          createArgument(source, first),
          createPackedArgument(staged, source.rows(), source.columns()),
          size,
          count);
      all.addAll(downloader.readArrays(staged, count, size));
    }
    return all;
  }

  void copy(BatchedMatrix source, BatchedMatrix target) {
    copy(createArgument(source), createArgument(target), source.size(), selected.length);
  }

  private void copy(KernelArgument source, KernelArgument target, int size, int layerCount) {
    gpu.launch("stacks/copyStack", createStridingGrid(size).withLayers(layerCount), source, target);
  }

  /** One layer of a kernel whose threads stride over {@code itemCount} items of a fit. */
  LaunchConfig createStridingGrid(long itemCount) {
    long threadLimit = (long) Math.ceilDiv(STRIDING_BLOCKS, selected.length) * BLOCK_THREADS;
    return LaunchConfig.coverItems(Math.min(itemCount, threadLimit), BLOCK_THREADS);
  }

  /**
   * Launches a layer of {@code grid} for each selected fit. It also accepts batched matrices and
   * sweep buffers.
   */
  void launch(String kernel, LaunchConfig grid, Object... values) {
    gpu.launch(kernel, grid.withLayers(selected.length), toArguments(values, 0));
  }

  /** Launches the whole {@code grid} once for each selected fit. */
  void launchPerFit(String kernel, LaunchConfig grid, Object... values) {
    for (int index = 0; index < selected.length; index++) {
      gpu.launch(kernel, grid, toArguments(values, index));
    }
  }

  private Object[] toArguments(Object[] values, int firstSelected) {
    Object[] arguments = new Object[values.length];
    Arrays.setAll(
        arguments,
        index ->
            switch (values[index]) {
              case BatchedMatrix matrix -> createArgument(matrix, firstSelected);
              case CoordinateUpdateBuffers sweep -> packSweep(sweep, firstSelected);
              case Object other -> other;
            });
    return arguments;
  }

  /**
   * A {@code SweepBuffers} of stack.cuh. It has no region, since these kernels are never captured.
   */
  private KernelArgument packSweep(CoordinateUpdateBuffers sweep, int firstSelected) {
    List<BatchedMatrix> members =
        List.of(
            sweep.gram(),
            sweep.gradients(),
            sweep.weightedMeanChanges(),
            sweep.mean(),
            sweep.inclusion(),
            sweep.slabMean(),
            sweep.precision(),
            sweep.basis(),
            sweep.transposedBasis(),
            sweep.settings(),
            sweep.spread(),
            sweep.sums());
    var bytes = KernelArgument.allocateStruct(members.size() * BATCHED_MATRIX_BYTES);
    members.forEach(matrix -> bytes.put(createArgument(matrix, firstSelected).bytes().array()));
    return new KernelArgument(bytes, DeviceMemoryRegion.NONE, false);
  }

  private KernelArgument createArgument(BatchedMatrix matrix) {
    return createArgument(matrix, 0);
  }

  private KernelArgument createArgument(BatchedMatrix matrix, int firstSelected) {
    long selectionAddress = selection.address() + (long) firstSelected * Double.BYTES;
    return createArgument(
        BatchedBuffer.getRegion(matrix),
        selectionAddress,
        ((BatchedBuffer) matrix.buffer()).perFit(),
        matrix);
  }

  private static KernelArgument createPackedArgument(
      DeviceMemoryRegion region, int rowCount, int columnCount) {
    int size = rowCount * columnCount;
    return createArgument(
        region,
        0,
        size,
        new BatchedMatrix(new BatchedBuffer(region, size), 0, rowCount, columnCount, columnCount));
  }

  /** A {@code BatchedMatrix} of stack.cuh. Any kernel may write it. */
  private static KernelArgument createArgument(
      DeviceMemoryRegion region, long selectionAddress, int perFit, BatchedMatrix shape) {
    var bytes =
        KernelArgument.allocateStruct(BATCHED_MATRIX_BYTES)
            .putLong(region.address())
            .putLong(selectionAddress);
    bytes.putInt(perFit).putInt(shape.rows()).putInt(shape.columns()).putInt(shape.stride());
    return new KernelArgument(bytes, region, true);
  }

  @Override
  public void close() {
    arena.close();
  }
}
