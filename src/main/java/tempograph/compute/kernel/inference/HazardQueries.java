package tempograph.compute.kernel.inference;

import java.util.Arrays;

/** The waits at which to evaluate a batch's hazards, ordered by sequence and then by step. */
public final class HazardQueries {
  /** The horizon of a query that needs no next-event distribution. */
  public static final double NO_HORIZON = -1;

  private final double waitCap;
  private int count;
  private int[] sequences;
  private int[] steps;
  private double[] waits;
  private double[] horizons;

  /** The mean wait of a next-event distribution is that of {@code min(wait, waitCap)}. */
  public HazardQueries(int initialCapacity, double waitCap) {
    this.waitCap = waitCap;
    sequences = new int[initialCapacity];
    steps = new int[initialCapacity];
    waits = new double[initialCapacity];
    horizons = new double[initialCapacity];
  }

  /**
   * Appends a query.
   *
   * @param wait positive, from the start of {@code step}
   * @param horizon the next-event distribution is conditional on a wait of at most this
   */
  public void add(int sequence, int step, double wait, double horizon) {
    if (count == steps.length) {
      int capacity = count + count / 2 + 1;
      sequences = Arrays.copyOf(sequences, capacity);
      steps = Arrays.copyOf(steps, capacity);
      waits = Arrays.copyOf(waits, capacity);
      horizons = Arrays.copyOf(horizons, capacity);
    }
    sequences[count] = sequence;
    steps[count] = step;
    waits[count] = wait;
    horizons[count++] = horizon;
  }

  public int getCount() {
    return count;
  }

  public int getSequence(int query) {
    return sequences[query];
  }

  public int getStep(int query) {
    return steps[query];
  }

  public double getWait(int query) {
    return waits[query];
  }

  public double getHorizon(int query) {
    return horizons[query];
  }

  public double getWaitCap() {
    return waitCap;
  }
}
