package tempograph.compute.tornado;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tempograph.compute.OutOfDeviceMemoryException;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** A batch whose {@link BatchIndexView} is built on the host, since times need double precision. */
final class TornadoBatch implements SequenceBatch {
  /** Floats represent every integer up to this. */
  private static final int MAX_SLOTS = 1 << 24;

  private final WorkGroupScheduler scheduler;
  private final DatasetConstants constants;
  private final Matrix slots;
  private final Matrix nodes;
  private final Matrix graphs;
  private @Nullable PackedSequenceLayout packing;

  TornadoBatch(
      WorkGroupScheduler scheduler,
      DeviceArena arena,
      DatasetConstants constants,
      int maxSequenceCount,
      int maxSlotCount) {
    this.scheduler = scheduler;
    this.constants = constants;
    long maxGraphCount = (long) constants.intervalCount() * maxSequenceCount;
    if (Math.max(maxSlotCount, maxGraphCount) > MAX_SLOTS) {
      throw new OutOfDeviceMemoryException(
          "tornado",
          (long) maxSlotCount * constants.typeCount() * BatchIndexView.NODE_COLUMNS * Float.BYTES);
    }
    slots = arena.allocateMatrix(maxSlotCount, BatchIndexView.SLOT_COLUMNS);
    nodes =
        arena.allocateMatrix(
            Math.multiplyExact(maxSlotCount, constants.typeCount()), BatchIndexView.NODE_COLUMNS);
    graphs =
        arena.allocateMatrix(
            (int) maxGraphCount, BatchIndexView.EVENT_COUNTS + constants.typeCount());
  }

  /** Adds the fields that {@link BatchIndexView#read} takes. */
  static Instruction putIndex(SequenceBatch batch, Instruction instruction) {
    TornadoBatch tornadoBatch = (TornadoBatch) batch;
    return instruction
        .reads(tornadoBatch.slots)
        .reads(tornadoBatch.nodes)
        .reads(tornadoBatch.graphs)
        .put(tornadoBatch.constants.typeCount());
  }

  /** The rows of a node matrix that are not padding. */
  static Matrix getUsedRows(SequenceBatch batch, Matrix nodes) {
    return nodes.firstRows(batch.getLayout().getUsedSlotCount() * batch.getConstants().typeCount());
  }

  static Matrix getPaddingRows(SequenceBatch batch, Matrix nodes) {
    int usedRowCount = getUsedRows(batch, nodes).rows();
    return nodes.rows(usedRowCount, batch.getNodeCount() - usedRowCount);
  }

  @Override
  public DatasetConstants getConstants() {
    return constants;
  }

  @Override
  public PackedSequenceLayout getLayout() {
    return Objects.requireNonNull(packing, "No sequences are loaded");
  }

  @Override
  public void load(PackedSequenceLayout newPacking) {
    packing = newPacking;
    scheduler.setTypeCount(constants);
    Table slotTable = new Table(slots.firstRows(newPacking.getUsedSlotCount()));
    Table nodeTable = new Table(getUsedRows(this, nodes));
    Table graphTable = new Table(graphs.firstRows(constants.intervalCount() * getSequenceCount()));
    for (int sequence = 0; sequence < getSequenceCount(); sequence++) {
      indexSteps(sequence, slotTable, graphTable);
      indexClocks(sequence, nodeTable);
    }
    for (Table table : List.of(slotTable, nodeTable, graphTable)) {
      scheduler.queue.write(MemorySegment.ofArray(table.values), table.target);
    }
  }

  private void indexSteps(int sequence, Table slotTable, Table graphTable) {
    PackedSequenceLayout packing = getLayout();
    EventSequence events = packing.getSequences().get(sequence);
    for (int interval = 0; interval < constants.intervalCount(); interval++) {
      graphTable.set(
          interval * getSequenceCount() + sequence,
          BatchIndexView.SEQUENCE_WEIGHT,
          events.weight());
    }
    for (int step = 0; step < events.getStepCount(); step++) {
      int slot = packing.slot(step, sequence);
      int graph = constants.findInterval(events.start(step)) * getSequenceCount() + sequence;
      slotTable.set(slot, BatchIndexView.GRAPH, graph);
      slotTable.set(slot, BatchIndexView.FIRED_TYPE, events.getFiredType(step));
      slotTable.set(slot, BatchIndexView.NEXT_TYPE, events.getNextType(step));
      slotTable.set(slot, BatchIndexView.WEIGHT, isScored(events, step) ? events.weight(step) : 0);
      slotTable.set(
          slot, BatchIndexView.PREVIOUS_SLOT, packing.slot(Math.max(step - 1, 0), sequence));
      slotTable.set(
          slot,
          BatchIndexView.NEXT_SLOT,
          packing.slot(Math.min(step + 1, events.getEventCount()), sequence));
      if (graphTable.getAndIncrement(graph, BatchIndexView.STEP_COUNT) == 0) {
        graphTable.set(graph, BatchIndexView.FIRST_SLOT, slot);
      }
      if (events.getFiredType(step) != EventSequence.NO_EVENT) {
        graphTable.getAndIncrement(graph, BatchIndexView.EVENT_COUNTS + events.getFiredType(step));
      }
    }
  }

  private static boolean isScored(EventSequence events, int step) {
    return step < events.getEventCount() || events.gap(step) > 0;
  }

  private void indexClocks(int sequence, Table table) {
    PackedSequenceLayout packing = getLayout();
    EventSequence events = packing.getSequences().get(sequence);
    int typeCount = constants.typeCount();
    int[] anchors = new int[typeCount];
    int[] recent = IntStream.range(0, typeCount).toArray();
    double[] logWaits = new double[typeCount];
    double logScale = constants.logMean() + Math.log(constants.logStd());
    float[] phases = new float[FEATURE_COUNT - 2];
    for (int step = 0; step < events.getStepCount(); step++) {
      int fired = events.getFiredType(step);
      if (step > 0) {
        anchors[fired] = step;
        moveToFront(recent, fired);
      }
      double until = step < events.getEventCount() ? events.times()[step] : events.end();
      constants.writePhases(events.start(step), phases, 0);
      for (int type = 0; type < typeCount; type++) {
        int node = packing.slot(step, sequence) * typeCount + type;
        int anchor = packing.slot(anchors[type], sequence);
        table.set(node, 0, type == fired ? 1 : 0);
        table.set(node, 1, logWaits[type]);
        System.arraycopy(phases, 0, table.values, table.getOffset(node, 2), phases.length);
        logWaits[type] =
            isScored(events, step) ? constants.standardise(until - events.start(anchors[type])) : 0;
        table.set(node, BatchIndexView.LOG_WAIT, logWaits[type]);
        table.set(
            node, BatchIndexView.LOG_JACOBIAN, logWaits[type] * constants.logStd() + logScale);
        table.set(node, BatchIndexView.ANCHOR, anchor);
        table.set(node, BatchIndexView.TYPE_BY_RECENCY, recent[type]);
        table.getAndIncrement(anchor * typeCount + type, BatchIndexView.CLOCK_STEP_COUNT);
      }
    }
  }

  private static void moveToFront(int[] types, int type) {
    int rank = 0;
    while (types[rank] != type) {
      rank++;
    }
    System.arraycopy(types, 0, types, 1, rank);
    types[0] = type;
  }

  @Override
  public void index(Matrix features, Matrix firedTypes) {
    scheduler.enqueueAssign(
        GatherKernels.of(getUsedRows(this, nodes).columns(0, FEATURE_COUNT)),
        getUsedRows(this, features));
    scheduler.clear(getPaddingRows(this, features));
    if (firedTypes.columns() > 0) {
      encodeFiredTypes(firedTypes);
    }
  }

  private void encodeFiredTypes(Matrix out) {
    Matrix used = getUsedRows(this, out);
    Instruction instruction =
        Instruction.partitionEvenly(
            EventProgram.FIRED_TYPES, (int) used.size(), scheduler.groupCount);
    scheduler.add(putIndex(this, instruction).writes(used).put(out.columns()));
    scheduler.clear(getPaddingRows(this, out));
  }

  static void writeFiredTypes(FloatHeapView heap, InstructionDecoder decoder) {
    BatchIndexView index = BatchIndexView.read(heap, decoder);
    FloatMatrixView out = decoder.readView(heap);
    int width = decoder.readInt();
    for (int item = decoder.getFirstItem(); item < decoder.end; item += decoder.laneCount) {
      int node = item / width;
      int column = item - node * width;
      int fired = index.getSlotField(node / index.typeCount(), BatchIndexView.FIRED_TYPE);
      out.set(node, column, fired >= 0 && fired % width == column ? 1 : 0);
    }
  }

  /** The values for a matrix, at first zero. */
  private static final class Table {
    final Matrix target;
    final float[] values;

    Table(Matrix target) {
      this.target = target;
      values = new float[(int) target.size()];
    }

    int getOffset(int row, int column) {
      return row * target.columns() + column;
    }

    void set(int row, int column, double value) {
      values[getOffset(row, column)] = (float) value;
    }

    /** Adds one, and returns the count before that. */
    float getAndIncrement(int row, int column) {
      return values[getOffset(row, column)]++;
    }
  }
}
