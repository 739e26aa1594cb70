package tempograph.series.vbnar;

import java.util.ArrayList;
import java.util.List;

/**
 * The dimensions that all fits of a batch share.
 *
 * @param bounds where each segment starts among the sorted series, and where the last ends
 */
record ProblemShape(int lagCount, int termCount, List<Integer> bounds) {
  private static final int MIN_BLOCK_ROWS = 24;

  /** A block's own rows are multiplied twice, so it must stay a small fraction of all rows. */
  private static final int ROWS_PER_BLOCK = 400;

  static ProblemShape of(FitProblem problem, boolean sorted) {
    var sizes = problem.segments().stream().map(List::size);
    List<Integer> bounds = new ArrayList<>(List.of(0));
    (sorted ? sizes.sorted() : sizes).forEachOrdered(size -> bounds.add(bounds.getLast() + size));
    return new ProblemShape(problem.lagCount(), problem.getTermCount(), List.copyOf(bounds));
  }

  int getSeriesCount() {
    return bounds.getLast();
  }

  /** The rows of the coefficients. */
  int getRowCount() {
    return lagCount * getSeriesCount();
  }

  /** The rows that are updated between two products, each of which reads all the means. */
  int getBlockRowCount() {
    return MIN_BLOCK_ROWS * Math.clamp(getRowCount() / ROWS_PER_BLOCK, 1, 4);
  }

  int getSegmentCount() {
    return bounds.size() - 1;
  }

  int getSegmentSize(int segment) {
    return bounds.get(segment + 1) - bounds.get(segment);
  }

  boolean isGrouped() {
    return getSegmentCount() < getSeriesCount();
  }

  /**
   * All groups but the own entries. A singleton segment has no cross group in the rows of its own
   * series.
   */
  long countCrossGroups() {
    long groupCount = (long) getRowCount() * getSegmentCount();
    for (int segment = 0; segment < getSegmentCount(); segment++) {
      groupCount -= getSegmentSize(segment) == 1 ? lagCount : 0;
    }
    return groupCount;
  }

  /** Returns an upper bound on the size of one fit's device matrices. */
  long estimateBytes(int targetCount) {
    double width = (lagCount + 1.0) * getSeriesCount();
    double perSeries =
        5 * width
            + 7.0 * getSeriesCount()
            + 3 * getBlockRowCount()
            + 2.0 * (targetCount + lagCount);
    return (long) (Double.BYTES * (width * (width + termCount + 2) + perSeries * getSeriesCount()));
  }
}
