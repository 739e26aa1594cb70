package tempograph.compute.cpu;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tempograph.compute.cpu.loops.HeapBuffer;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** A batch on the heap. Most of its index is read straight from the sequences. */
final class CpuBatch implements SequenceBatch {
  private final DatasetConstants scale;
  private final int[] intervals;

  /** For each node, the standardised log time from its clock's start to the end of the step. */
  private final float[] logWaits;

  /** For each interval and sequence, its steps, and the events of each type among them. */
  private final int[] stepCounts;

  private final int[] eventCounts;
  private @Nullable PackedSequenceLayout packing;

  CpuBatch(DatasetConstants scale, int sequences, int slots) {
    this.scale = scale;
    logWaits = HeapBuffer.allocate((long) slots * scale.typeCount());
    intervals = new int[slots];
    stepCounts = new int[scale.intervalCount() * sequences];
    eventCounts = new int[stepCounts.length * scale.typeCount()];
  }

  @Override
  public DatasetConstants getConstants() {
    return scale;
  }

  @Override
  public void load(PackedSequenceLayout newPacking) {
    packing = newPacking;
  }

  @Override
  public PackedSequenceLayout getLayout() {
    return Objects.requireNonNull(packing, "No sequences are loaded");
  }

  @Override
  public void index(Matrix features, Matrix firedTypes) {
    Arrays.fill(stepCounts, 0);
    Arrays.fill(eventCounts, 0);
    for (int sequence = 0; sequence < getSequenceCount(); sequence++) {
      index(sequence, features);
    }
    clearPadding(features);
    if (firedTypes.columns() > 0) {
      encodeFiredTypes(firedTypes);
    }
  }

  private void index(int sequence, Matrix features) {
    EventSequence events = sequence(sequence);
    float[] values = HeapBuffer.floats(features);
    float[] phases = new float[FEATURE_COUNT - 2];
    double[] clockStarts = new double[scale.typeCount()];
    Arrays.fill(clockStarts, events.origin());
    for (int step = 0; step < events.getStepCount(); step++) {
      double time = events.start(step);
      double until = step < events.getEventCount() ? events.times()[step] : events.end();
      intervals[getLayout().slot(step, sequence)] = scale.findInterval(time);
      int graph = getGraphIndex(step, sequence);
      int fired = getFiredType(step, sequence);
      stepCounts[graph]++;
      if (fired != EventSequence.NO_EVENT) {
        eventCounts[graph * scale.typeCount() + fired]++;
        clockStarts[fired] = time;
      }
      scale.writePhases(time, phases, 0);
      for (int type = 0; type < scale.typeCount(); type++) {
        int node = getNodeRow(step, sequence) + type;
        int index = HeapBuffer.at(features, node);
        values[index] = type == fired ? 1 : 0;
        values[index + 1] = step == 0 ? 0 : logWaits[getNodeRow(step - 1, sequence) + type];
        System.arraycopy(phases, 0, values, index + 2, phases.length);
        logWaits[node] = (float) scale.standardise(until - clockStarts[type]);
      }
    }
  }

  private void encodeFiredTypes(Matrix nodes) {
    float[] values = HeapBuffer.floats(nodes);
    clearRowsFrom(nodes, 0);
    for (int sequence = 0; sequence < getSequenceCount(); sequence++) {
      for (int step = 0; step < sequence(sequence).getStepCount(); step++) {
        int fired = getFiredType(step, sequence);
        if (fired != EventSequence.NO_EVENT) {
          int first = HeapBuffer.at(nodes, getNodeRow(step, sequence)) + fired % nodes.columns();
          for (int type = 0; type < scale.typeCount(); type++) {
            values[first + type * nodes.stride()] = 1;
          }
        }
      }
    }
  }

  EventSequence sequence(int sequence) {
    return getLayout().getSequences().get(sequence);
  }

  /** The first of a slot's rows in a node matrix. */
  int getNodeRow(int step, int sequence) {
    return getLayout().slot(step, sequence) * scale.typeCount();
  }

  /** {@code interval * sequences + sequence}: which block of a pair matrix a slot belongs to. */
  int getGraphIndex(int step, int sequence) {
    return intervals[getLayout().slot(step, sequence)] * getSequenceCount() + sequence;
  }

  /** The first of a slot's rows in a pair matrix. */
  int getPairRow(int step, int sequence) {
    return getGraphIndex(step, sequence) * scale.typeCount() * scale.typeCount();
  }

  int getFiredType(int step, int sequence) {
    return sequence(sequence).getFiredType(step);
  }

  float getLogWait(int node) {
    return logWaits[node];
  }

  int getStepCount(int graph) {
    return stepCounts[graph];
  }

  int getEventCount(int graph, int type) {
    return eventCounts[graph * scale.typeCount() + type];
  }

  void clearPadding(Matrix nodes) {
    clearRowsFrom(nodes, getLayout().getUsedSlotCount() * scale.typeCount());
  }

  private void clearRowsFrom(Matrix nodes, int firstRow) {
    for (int row = firstRow, end = getNodeCount(); row < end; row++) {
      int index = HeapBuffer.at(nodes, row);
      Arrays.fill(HeapBuffer.floats(nodes), index, index + nodes.columns(), 0);
    }
  }
}
