package tempograph.compute.tornado;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.dense.DeviceBuffer;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.variational.BatchedMatrix;
import tempograph.compute.kernel.variational.CoordinateUpdateBuffers;
import tempograph.compute.kernel.variational.VariationalKernels;
import uk.ac.manchester.tornado.api.types.arrays.DoubleArray;

/** The series model's kernels. A batched matrix is stored as a heap matrix with a row per fit. */
final class TornadoVariationalKernels implements VariationalKernels {
  /** Up to this many multiply-adds of one fit are not worth a launch of their own. */
  private static final long MAX_SERIAL_WORK = 100_000;

  private final CommandQueue queue;
  private final TornadoDeviceConfig config;
  private final int fitCount;
  private final List<Matrix> allocated = new ArrayList<>();
  private final Matrix selection;
  private int[] selected = {};
  private @Nullable BatchedMatrix scratch;

  private record Fits(Matrix rows) implements DeviceBuffer {}

  TornadoVariationalKernels(CommandQueue queue, TornadoDeviceConfig config, int fitCount) {
    this.queue = queue;
    this.config = config;
    this.fitCount = fitCount;
    selection = allocate(1, fitCount);
    select(IntStream.range(0, fitCount).toArray());
  }

  private Matrix allocate(int rowCount, int columnCount) {
    allocated.add(queue.allocate(rowCount, columnCount));
    return allocated.getLast();
  }

  @Override
  public BatchedMatrix allocateMatrix(int rowCount, int columnCount) {
    Matrix all =
        allocate(fitCount, BatchedMatrix.checkedSize(config.name(), rowCount, columnCount));
    return new BatchedMatrix(new Fits(all), 0, rowCount, columnCount, columnCount);
  }

  @Override
  public void select(int[] fitIndices) {
    selected = fitIndices.clone();
    double[] values = Arrays.stream(fitIndices).asDoubleStream().toArray();
    queue.write(MemorySegment.ofArray(values), selection.columns(0, fitIndices.length));
  }

  @Override
  public void write(List<double[]> values, BatchedMatrix target) {
    for (int index = 0; index < selected.length; index++) {
      queue.write(MemorySegment.ofArray(values.get(index)), getFitMatrix(target, selected[index]));
    }
  }

  @Override
  public List<double[]> read(BatchedMatrix source) {
    List<double[]> all = new ArrayList<>();
    for (int fit : selected) {
      all.add(new double[source.size()]);
      queue.read(getFitMatrix(source, fit), MemorySegment.ofArray(all.getLast()));
    }
    queue.flush();
    return all;
  }

  private static Matrix getFitMatrix(BatchedMatrix matrix, int fit) {
    Matrix all = ((Fits) matrix.buffer()).rows;
    long offset = (long) fit * all.stride() + matrix.offset();
    return new Matrix(all.buffer(), offset, matrix.rows(), matrix.columns(), matrix.stride());
  }

  /**
   * Starts an instruction with {@code itemsPerFit} items of about {@code workPerItem} multiply-adds
   * each. Where a group takes whole fits, such instructions follow one another within a launch.
   */
  private Instruction createInstruction(int opcode, int itemsPerFit, int workPerItem) {
    int groupCount = config.groupCount();
    boolean keepsFitsTogether =
        itemsPerFit == 1
            || selected.length >= groupCount
            || (long) itemsPerFit * workPerItem <= MAX_SERIAL_WORK;
    Instruction instruction =
        keepsFitsTogether
            ? Instruction.partitionByRows(
                opcode, selected.length, itemsPerFit, Math.ceilDiv(selected.length, groupCount))
            : Instruction.partitionEvenly(opcode, selected.length * itemsPerFit, groupCount);
    return instruction.reads(selection).put(0).put(itemsPerFit);
  }

  private static void putMatrices(
      Instruction instruction, boolean writes, BatchedMatrix... matrices) {
    for (BatchedMatrix matrix : matrices) {
      Matrix all = ((Fits) matrix.buffer()).rows;
      instruction.addAccess(all, writes, true);
      instruction
          .put(DeviceHeapAllocator.getAddress(all) + matrix.offset())
          .put(matrix.stride())
          .put(all.stride());
    }
  }

  /** Values that are the same for all fits. They last until the instruction is added. */
  private Instruction putConstants(Instruction instruction, double... values) {
    return instruction.reads(queue.stageUpload(MemorySegment.ofArray(values))).put(0);
  }

  /** A copy between plain matrices, which needs no selection. */
  static Instruction createTransfer(Matrix source, Matrix target, int groupCount) {
    int size = (int) target.size();
    Instruction instruction =
        Instruction.partitionEvenly(SeriesProgram.COPY, size, groupCount)
            .skip(3)
            .put(size)
            .put(false);
    return instruction.reads(source).put(0).writes(target).put(0).put(target.columns());
  }

  @Override
  public void copy(BatchedMatrix source, BatchedMatrix target) {
    Instruction instruction = createInstruction(SeriesProgram.COPY, target.size(), 1).put(true);
    putMatrices(instruction, false, source);
    putMatrices(instruction, true, target);
    queue.add(instruction.put(target.columns()));
  }

  @Override
  public void clear(BatchedMatrix target) {
    write(Collections.nCopies(selected.length, new double[target.size()]), target);
  }

  static void copyValues(DoubleArray heap, InstructionDecoder decoder) {
    ActiveFitIndex selection = ActiveFitIndex.read(heap, decoder);
    boolean isBatched = decoder.readBoolean();
    DoubleMatrixView source = DoubleMatrixView.read(heap, decoder);
    DoubleMatrixView target = DoubleMatrixView.read(heap, decoder);
    int columnCount = decoder.readInt();
    for (int item = decoder.getFirstItem(); item < decoder.end; item += decoder.laneCount) {
      int fit = isBatched ? selection.getFit(item) : 0;
      int row = selection.getLocalIndex(item) / columnCount;
      int column = selection.getLocalIndex(item) - row * columnCount;
      target.selectFit(fit).set(row, column, source.selectFit(fit).get(row, column));
    }
  }

  @Override
  public void multiply(
      double scale,
      BatchedMatrix left,
      boolean leftTransposed,
      BatchedMatrix right,
      boolean accumulates,
      BatchedMatrix out) {
    int tile = TornadoDoubleGemm.TILE_SIZE;
    int tileCount = Math.ceilDiv(out.rows(), tile) * Math.ceilDiv(out.columns(), tile);
    Instruction instruction =
        createInstruction(SeriesProgram.PRODUCT, tileCount, tile * tile * right.rows());
    putMatrices(instruction, false, left, right);
    putMatrices(instruction, true, out);
    putConstants(instruction, scale).put(leftTransposed).put(accumulates);
    queue.add(instruction.put(out.rows()).put(right.rows()).put(out.columns()));
  }

  @Override
  public void extendMoments(BatchedMatrix moments, int seriesCount, BatchedMatrix ends) {
    int size = moments.columns();
    Instruction instruction =
        createInstruction(
            SeriesProgram.MOMENTS, seriesCount * (2 * size - seriesCount), size / seriesCount);
    putMatrices(instruction, true, moments);
    putMatrices(instruction, false, ends);
    queue.add(instruction.put(seriesCount).put(size));
  }

  /**
   * A lane starts from a value in the first rows, or from its mirror image, and advances one lag at
   * a time.
   */
  static void extendDiagonals(DoubleArray heap, InstructionDecoder decoder) {
    ActiveFitIndex selection = ActiveFitIndex.read(heap, decoder);
    DoubleMatrixView allMoments = DoubleMatrixView.read(heap, decoder);
    DoubleMatrixView allEnds = DoubleMatrixView.read(heap, decoder);
    int seriesCount = decoder.readInt();
    int size = decoder.readInt();
    for (int item = decoder.getFirstItem(); item < decoder.end; item += decoder.laneCount) {
      DoubleMatrixView moments = allMoments.selectFit(selection.getFit(item));
      DoubleMatrixView ends = allEnds.selectFit(selection.getFit(item));
      int firstIndex = selection.getLocalIndex(item) % seriesCount;
      int line = selection.getLocalIndex(item) / seriesCount;
      boolean mirrored = line >= size;
      int secondIndex = mirrored ? line - size + seriesCount : line;
      double sum = moments.get(firstIndex, secondIndex);
      int row = mirrored ? secondIndex : firstIndex;
      int column = firstIndex + secondIndex - row;
      if (mirrored) {
        moments.set(row, column, sum);
      }
      for (int remainingSteps = (size - 1 - Math.max(firstIndex, secondIndex)) / seriesCount;
          remainingSteps > 0;
          remainingSteps--) {
        sum += ends.get(0, row) * ends.get(0, column) - ends.get(1, row) * ends.get(1, column);
        row += seriesCount;
        column += seriesCount;
        moments.set(row, column, sum);
      }
    }
  }

  @Override
  public void updateRows(CoordinateUpdateBuffers sweep, int first, int count) {
    if (scratch == null || scratch.columns() < sweep.series()) {
      scratch = allocateMatrix(SegmentUpdate.SCRATCH_ROWS, sweep.series());
    }
    Instruction instruction = createInstruction(SeriesProgram.UPDATE_ROWS, 1, 0);
    putMatrices(
        instruction,
        false,
        sweep.gram(),
        sweep.precision(),
        sweep.basis(),
        sweep.transposedBasis());
    putMatrices(instruction, false, sweep.settings());
    putMatrices(
        instruction,
        true,
        sweep.gradients(),
        sweep.weightedMeanChanges(),
        sweep.mean(),
        sweep.inclusion());
    putMatrices(instruction, true, sweep.slabMean(), sweep.spread(), sweep.sums(), scratch);
    putConstants(instruction, sweep.bounds().stream().mapToDouble(Integer::doubleValue).toArray());
    queue.add(instruction.put(sweep.bounds().size() - 1).put(sweep.series()).put(first).put(count));
  }

  @Override
  public void extrapolate(BatchedMatrix mean, BatchedMatrix previousMean, BatchedMatrix momentum) {
    Instruction instruction = createInstruction(SeriesProgram.EXTRAPOLATE, mean.size(), 1);
    putMatrices(instruction, true, mean, previousMean);
    putMatrices(instruction, false, momentum);
    queue.add(instruction.put(mean.columns()));
  }

  static void extrapolateValues(DoubleArray heap, InstructionDecoder decoder) {
    ActiveFitIndex selection = ActiveFitIndex.read(heap, decoder);
    DoubleMatrixView means = DoubleMatrixView.read(heap, decoder);
    DoubleMatrixView previousMeans = DoubleMatrixView.read(heap, decoder);
    DoubleMatrixView momenta = DoubleMatrixView.read(heap, decoder);
    int columnCount = decoder.readInt();
    for (int item = decoder.getFirstItem(); item < decoder.end; item += decoder.laneCount) {
      int fit = selection.getFit(item);
      int row = selection.getLocalIndex(item) / columnCount;
      int column = selection.getLocalIndex(item) - row * columnCount;
      double momentum = momenta.selectFit(fit).get(0, 0);
      double previousMean = previousMeans.selectFit(fit).get(row, column);
      double mean = momentum < 0 ? previousMean : means.selectFit(fit).get(row, column);
      means.selectFit(fit).set(row, column, mean + momentum * (mean - previousMean));
      previousMeans.selectFit(fit).set(row, column, mean);
    }
  }

  @Override
  public void close() {
    queue.release(allocated);
    allocated.clear();
    queue.flush();
  }
}
