package tempograph.compute.tornado;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.dense.DeviceBuffer;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** Partitions the rows of the event program's instructions among the work groups. */
final class WorkGroupScheduler {
  /** Longer than any row of activations. */
  private static final int MAX_NARROW_COLUMNS = 4096;

  final CommandQueue queue;
  final int groupCount;

  /**
   * The types of the latest batch. Partitions of whole slots let layers and messages form a chain.
   */
  private int typeCount = 1;

  private @Nullable Chain chain;

  /**
   * Instructions that all assign {@code rowsPerGroup} rows to a group, out of at most {@code
   * rowCount}.
   */
  private record Chain(
      int rowCount, int rowsPerGroup, List<Instruction> instructions, List<Matrix> freeScratch) {}

  WorkGroupScheduler(TornadoDeviceConfig config) {
    groupCount = config.groupCount();
    queue =
        new CommandQueue(
            config,
            EventProgram.PROGRAM,
            (source, target) ->
                GatherKernels.of(source)
                    .createInstruction(
                        target, false, MatrixAccess.UNPARTITIONED, config.groupCount()));
  }

  void setTypeCount(DatasetConstants constants) {
    typeCount = constants.typeCount();
  }

  /** The rows that each group takes out of {@code rowCount}. */
  int getRowsPerGroup(int rowCount) {
    return getRowsPerGroup(rowCount, rowCount % typeCount == 0 ? typeCount : 1);
  }

  /** The same, in whole runs of {@code rowMultiple} rows. */
  int getRowsPerGroup(int rowCount, int rowMultiple) {
    // Only padding, which no step touches, can have more rows than a step.
    if (chain != null && rowCount <= chain.rowCount) {
      return chain.rowsPerGroup;
    }
    int granularity = rowMultiple;
    while (granularity % TornadoFloatGemm.TILE_ROWS != 0) {
      granularity += rowMultiple;
    }
    return Math.max(Math.ceilDiv(Math.ceilDiv(rowCount, groupCount), granularity), 1) * granularity;
  }

  Instruction partitionByRows(int opcode, int rowCount, int itemsPerRow) {
    return Instruction.partitionByRows(opcode, rowCount, itemsPerRow, getRowsPerGroup(rowCount));
  }

  void add(Instruction instruction) {
    if (chain == null) {
      queue.add(instruction);
    } else if (!instruction.isEmpty()) {
      chain.instructions.add(instruction);
    }
  }

  void enqueueAssign(GatherKernels values, Matrix out) {
    enqueueGather(values, out, false);
  }

  void enqueueAdd(GatherKernels values, Matrix out) {
    enqueueGather(values, out, true);
  }

  void clear(Matrix out) {
    enqueueAssign(GatherKernels.zeros(out), out);
  }

  /** A few long rows, or sums, would leave most groups idle. */
  private void enqueueGather(GatherKernels values, Matrix out, boolean accumulates) {
    boolean wide = chain == null && (values.termCount() > 1 || out.columns() > MAX_NARROW_COLUMNS);
    add(
        values.createInstruction(
            out,
            accumulates,
            wide ? MatrixAccess.UNPARTITIONED : getRowsPerGroup(out.rows()),
            groupCount));
  }

  /**
   * Runs all of {@code kernels} in one launch. They must work on the rows of single steps of {@code
   * batch}, each sequence on its own: a group then takes its sequences through all the steps.
   */
  void runPerSequence(SequenceBatch batch, Runnable kernels) {
    int perSequence = batch.getConstants().typeCount();
    int rowsPerGroup = Math.ceilDiv(batch.getSequenceCount(), groupCount) * perSequence;
    Chain newChain =
        new Chain(
            batch.getSequenceCount() * perSequence,
            rowsPerGroup,
            new ArrayList<>(),
            new ArrayList<>());
    chain = newChain;
    try {
      kernels.run();
      queue.add(newChain.instructions, listBlockAccesses(newChain.instructions));
    } finally {
      chain = null;
      queue.release(newChain.freeScratch);
    }
  }

  private static List<MatrixAccess> listBlockAccesses(List<Instruction> instructions) {
    Map<DeviceBuffer, Boolean> written = new HashMap<>();
    for (Instruction instruction : instructions) {
      for (MatrixAccess access : instruction.getAccesses()) {
        written.merge(access.matrix().buffer(), access.writes(), Boolean::logicalOr);
      }
    }
    List<MatrixAccess> accesses = new ArrayList<>();
    written.forEach((block, writes) -> {
      int size = ((DeviceHeapAllocator.Block) block).size();
      accesses.add(
          new MatrixAccess(
              new Matrix(block, 0, 1, size, size), writes, MatrixAccess.UNPARTITIONED));
    });
    return accesses;
  }

  /**
   * At least {@code rowCount} rows. The steps of a chain reuse them, at one width alone: groups are
   * at different steps at any time, so an address must always belong to the same group.
   */
  Matrix acquireScratch(int rowCount, int columnCount) {
    if (chain == null) {
      return queue.allocate(rowCount, columnCount);
    }
    for (int index = 0; index < chain.freeScratch.size(); index++) {
      if (chain.freeScratch.get(index).columns() == columnCount) {
        return chain.freeScratch.remove(index);
      }
    }
    return queue.allocate(chain.rowCount, columnCount);
  }

  void releaseScratch(List<Matrix> scratch) {
    if (chain == null) {
      queue.release(scratch);
    } else {
      chain.freeScratch.addAll(scratch);
    }
  }
}
