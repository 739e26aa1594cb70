package tempograph.events.model.hawkes;

import tempograph.events.model.SparseGraphSource;

/**
 * The rate that each event of {@code source} adds to {@code target}, as a function of the delay.
 *
 * @param source a type, or {@link #ANY_SOURCE}
 * @param interval that of the source's event, or {@link SparseGraphSource#WHOLE_WINDOW}
 */
record TriggerKernel(
    int source, int target, int interval, DelayProfile offspring, Statistics statistics) {
  /** Every event, whatever its type. It tracks the activity that all types share. */
  static final int ANY_SOURCE = -1;

  /** As in {@link SparseGraphSource.Edge}. */
  record Statistics(double sourceFraction, double evidence, double pValue, boolean significant) {
    /** The evidence and the p-value of a kernel that was not tested. */
    private static final double UNTESTED = -1;

    static Statistics ofUntested(double sourceFraction) {
      return new Statistics(sourceFraction, UNTESTED, UNTESTED, false);
    }

    /** For an edge that was too weak to be selected for the test. Its evidence is unknown. */
    static Statistics ofUnselected(double sourceFraction) {
      return new Statistics(sourceFraction, UNTESTED, 1, false);
    }

    boolean isUnselected() {
      return evidence == UNTESTED && isTested();
    }

    boolean isTested() {
      return pValue != UNTESTED;
    }
  }

  boolean isSplit() {
    return interval != SparseGraphSource.WHOLE_WINDOW;
  }

  boolean failedEdgeTest() {
    return source != target && statistics.isTested() && !statistics.significant;
  }

  boolean appliesTo(int sourceInterval) {
    return !isSplit() || interval == sourceInterval;
  }

  TriggerKernel withStatistics(Statistics other) {
    return new TriggerKernel(source, target, interval, offspring, other);
  }
}
