package tempograph.compute.cpu.loops;

/** The clocks of an edge ablation, with one variant of the graph per lane. */
public final class LaneClocks {
  /** By block of {@link MixtureBlocks} and lane: the edge from the clock's type to the receiver. */
  public final float[] edges;

  /** Indexed as {@link #edges}: the log survival at the start of the step. */
  public final float[] logSurvivals;

  /** By lane: the result of {@link InferenceLoops#accumulateHazards}. */
  public final float[] cumulativeHazards;

  public LaneClocks(int blockCount, int laneCount) {
    edges = new float[blockCount * laneCount];
    logSurvivals = new float[edges.length];
    cumulativeHazards = new float[laneCount];
  }
}
