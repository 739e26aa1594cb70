package tempograph.compute.tornado;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;
import tempograph.compute.OutOfDeviceMemoryException;
import tempograph.compute.kernel.dense.Matrix;

/** Collects a program's instructions and transfers, and runs them once a result is needed. */
final class CommandQueue implements AutoCloseable {
  /** Each instruction is compared with the pending ones, so their number is limited. */
  private static final int MAX_PENDING = 1024;

  final DeviceHeapAllocator heap;
  private final ExecutionPlan plan;
  private final int elementBytes;
  private final int opcodeCount;
  private final Copier copier;
  private final Matrix uploadBuffer;
  private final Matrix downloadBuffer;

  private LaunchScheduler launchScheduler = new LaunchScheduler();
  private int pendingCount;
  private int uploadSize;
  private int downloadSize;
  private final List<PendingReadback> readbacks = new ArrayList<>();
  private final List<Matrix> pendingFrees = new ArrayList<>();
  private long pendingFreeSize;

  /** Makes the program's instruction to copy a matrix. */
  interface Copier {
    Instruction copy(Matrix source, Matrix target);
  }

  /** A range of the download buffer, and its destination on the host. */
  private record PendingReadback(int offset, MemorySegment target) {}

  CommandQueue(TornadoDeviceConfig config, DeviceProgram<?> program, Copier copier) {
    this.copier = copier;
    elementBytes = program.elementBytes();
    opcodeCount = program.opcodeCount();
    heap = new DeviceHeapAllocator(config.name(), config.getHeapSize(elementBytes), elementBytes);
    uploadBuffer = heap.allocate(1, ExecutionPlan.STAGING_SIZE);
    downloadBuffer = heap.allocate(1, ExecutionPlan.STAGING_SIZE);
    plan = new ExecutionPlan(config, program, heap.getSize());
  }

  void add(Instruction instruction) {
    if (!instruction.isEmpty()) {
      add(List.of(instruction), instruction.getAccesses());
    }
  }

  /** See {@link LaunchScheduler#add}. */
  void add(List<Instruction> instructions, Collection<MatrixAccess> accesses) {
    for (Instruction instruction : instructions) {
      if (instruction.getOpcode() < 0 || instruction.getOpcode() >= opcodeCount) {
        throw new IllegalArgumentException(
            "Opcode %d is not in [0, %d)".formatted(instruction.getOpcode(), opcodeCount));
      }
    }
    launchScheduler.add(instructions, accesses);
    if (++pendingCount == MAX_PENDING) {
      flush();
    }
  }

  Matrix allocate(int rowCount, int columnCount) {
    try {
      return heap.allocate(rowCount, columnCount);
    } catch (OutOfDeviceMemoryException _) {
      flush();
      return heap.allocate(rowCount, columnCount);
    }
  }

  /** Frees {@code matrices} once the instructions so far have run. */
  void release(Collection<Matrix> matrices) {
    pendingFrees.addAll(matrices);
    pendingFreeSize += matrices.stream().mapToLong(Matrix::size).sum();
    if (pendingFreeSize > heap.getSize() / 8) {
      flush();
    }
  }

  /** Copies row-major {@code values}, which the caller may reuse on return, into {@code target}. */
  void write(MemorySegment values, Matrix target) {
    forEachChunk(
        values,
        target,
        (chunkValues, chunk) ->
            add(
                copier.copy(
                    stageUpload(chunkValues).reshape(chunk.rows(), chunk.columns()), chunk)));
  }

  /**
   * A row that holds {@code values}, at most STAGING_SIZE of them, for the next instruction to
   * read.
   */
  Matrix stageUpload(MemorySegment values) {
    int size = (int) (values.byteSize() / elementBytes);
    if (uploadSize + size > ExecutionPlan.STAGING_SIZE) {
      flush();
    }
    MemorySegment.copy(
        values, 0, plan.getUploadBuffer(), (long) uploadSize * elementBytes, values.byteSize());
    uploadSize += size;
    return uploadBuffer.columns(uploadSize - size, size);
  }

  /** By the next {@link #flush}, {@code values} holds what {@code source} holds now. */
  void read(Matrix source, MemorySegment values) {
    forEachChunk(
        values,
        source,
        (chunkValues, chunk) -> {
          int size = (int) chunk.size();
          if (downloadSize + size > ExecutionPlan.STAGING_SIZE) {
            flush();
          }
          Matrix target =
              downloadBuffer.columns(downloadSize, size).reshape(chunk.rows(), chunk.columns());
          readbacks.add(new PendingReadback(downloadSize, chunkValues));
          downloadSize += size;
          add(copier.copy(chunk, target));
        });
  }

  /** Splits a matrix and its row-major values into chunks that fit a staging buffer. */
  private void forEachChunk(
      MemorySegment values, Matrix matrix, BiConsumer<MemorySegment, Matrix> action) {
    int height = Math.max(ExecutionPlan.STAGING_SIZE / Math.max(matrix.columns(), 1), 1);
    for (int row = 0; row < matrix.rows(); row += height) {
      Matrix rows = matrix.rows(row, Math.min(height, matrix.rows() - row));
      for (int column = 0; column < matrix.columns(); column += ExecutionPlan.STAGING_SIZE) {
        Matrix chunk =
            rows.columns(column, Math.min(ExecutionPlan.STAGING_SIZE, matrix.columns() - column));
        long start = (long) row * matrix.columns() + column;
        action.accept(values.asSlice(start * elementBytes, chunk.size() * elementBytes), chunk);
      }
    }
  }

  /** Runs all pending transfers and instructions. */
  void flush() {
    try {
      if (uploadSize > 0) {
        plan.upload(uploadSize);
      }
      if (pendingCount > 0) {
        plan.run(launchScheduler.getPhases());
      }
      if (downloadSize > 0) {
        completeReadbacks(plan.download(downloadSize));
      }
    } finally {
      launchScheduler = new LaunchScheduler();
      pendingCount = uploadSize = downloadSize = 0;
      readbacks.clear();
      pendingFrees.forEach(heap::free);
      pendingFrees.clear();
      pendingFreeSize = 0;
    }
  }

  private void completeReadbacks(MemorySegment downloaded) {
    for (PendingReadback readback : readbacks) {
      long from = (long) readback.offset * elementBytes;
      readback.target.copyFrom(downloaded.asSlice(from, readback.target.byteSize()));
    }
  }

  /** The task graphs that have run. */
  long getExecutionCount() {
    return plan.getExecutionCount();
  }

  @Override
  public void close() {
    plan.close();
  }
}
