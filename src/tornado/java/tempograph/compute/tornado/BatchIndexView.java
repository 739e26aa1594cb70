package tempograph.compute.tornado;

import tempograph.compute.kernel.sequence.SequenceBatch;

/**
 * On the device: the tables of a {@link TornadoBatch}. A <em>graph</em> is a sequence in an
 * interval, {@code interval * sequences + sequence}. A node's <em>clock</em> runs from the latest
 * event of its type, or else from the window's start.
 */
record BatchIndexView(
    FloatMatrixView slots, FloatMatrixView nodes, FloatMatrixView graphs, int typeCount) {
  /** The fields that an index takes in an instruction. */
  static final int FIELD_COUNT = 7;

  // The columns of a slot.
  static final int GRAPH = 0;
  static final int FIRED_TYPE = 1;
  static final int NEXT_TYPE = 2;
  static final int WEIGHT = 3;

  /** The sequence's slots one step earlier and later; its own where it has none. */
  static final int PREVIOUS_SLOT = 4;

  static final int NEXT_SLOT = 5;
  static final int SLOT_COLUMNS = 6;

  // The columns of a node, after its features.

  /** The clock's standardised log age at the end of the step. */
  static final int LOG_WAIT = SequenceBatch.FEATURE_COUNT;

  /** Turns a log density of that into one of time. */
  static final int LOG_JACOBIAN = LOG_WAIT + 1;

  /** The slot at which the clock started. */
  static final int ANCHOR = LOG_WAIT + 2;

  /** If it starts here, the steps that it lasts; otherwise zero. */
  static final int CLOCK_STEP_COUNT = LOG_WAIT + 3;

  /** In the slot's row {@code r}, the type with the {@code r}-th newest clock. */
  static final int TYPE_BY_RECENCY = LOG_WAIT + 4;

  static final int NODE_COLUMNS = LOG_WAIT + 5;

  // The columns of a graph.
  static final int FIRST_SLOT = 0;
  static final int STEP_COUNT = 1;
  static final int SEQUENCE_WEIGHT = 2;

  /** From here, the events of each type. */
  static final int EVENT_COUNTS = 3;

  static BatchIndexView read(FloatHeapView heap, InstructionDecoder decoder) {
    return new BatchIndexView(
        decoder.readView(heap), decoder.readView(heap), decoder.readView(heap), decoder.readInt());
  }

  int getSlotField(int slot, int column) {
    return slots.getInt(slot, column);
  }

  /** The row of a pair matrix that a slot uses. */
  int getPair(int slot, int receiver, int sender) {
    return (getSlotField(slot, GRAPH) * typeCount + receiver) * typeCount + sender;
  }
}
