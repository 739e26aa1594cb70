package tempograph.compute.tornado;

/**
 * On the device: the likelihood's intermediate results. Each has a row per node, which represents
 * its clock in that step.
 *
 * @param cells four blocks with a column per receiver; see {@link #MAX_EXPONENT} and what follows
 *     it
 * @param hazards of the type that fires next; see {@link #LOG_HAZARD} and what follows it
 */
record LikelihoodBuffers(BatchIndexView index, FloatMatrixView cells, FloatMatrixView hazards) {
  /**
   * The survival at the end of the step is {@code SCALED_SUM * exp(MAX_EXPONENT)}, which never
   * underflows.
   */
  static final int MAX_EXPONENT = 0;

  static final int SCALED_SUM = 1;

  /** The clock's weight, times the step's weight. */
  static final int CLOCK_WEIGHT = 2;

  /** The step's part of the gradient of the edge. */
  static final int EDGE_GRADIENT = 3;

  static final int BLOCK_COUNT = 4;

  static final int LOG_HAZARD = 0;
  static final int DENSITY_MAX_EXPONENT = 1;
  static final int DENSITY_SUM = 2;

  /** The clock's responsibility for the next event, times the step's weight. */
  static final int RESPONSIBILITY = 3;

  static final int HAZARD_COLUMNS = 4;

  static LikelihoodBuffers read(FloatHeapView heap, InstructionDecoder decoder) {
    return new LikelihoodBuffers(
        BatchIndexView.read(heap, decoder), decoder.readView(heap), decoder.readView(heap));
  }

  float get(int block, int clock, int receiver) {
    return cells.get(clock, block * index.typeCount() + receiver);
  }

  void set(int block, int clock, int receiver, float value) {
    cells.set(clock, block * index.typeCount() + receiver, value);
  }
}
