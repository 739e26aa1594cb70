package tempograph.series.vbnar;

import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One network autoregression to fit. The arrays are not copied, and a fit does not change them.
 *
 * @param rows time by series, oldest first, in any units; finite, and no column is constant
 * @param segments lists of series indices that hold each series once
 * @param regressors for each of {@code rows}, the terms that are always in the model beside the
 *     intercept. One that is linearly dependent on earlier ones gets the coefficient zero
 * @param firstTarget the first row that is predicted: {@code lagCount}, or the largest lag count of
 *     the fits that are compared. Fits that differ only in {@code lagCount} share their
 *     standardisation and their priors, so their ELBOs are comparable
 * @param warmStart a fit of the same series, with any number of lags, to start from
 */
@SuppressWarnings("ArrayRecordComponent")
public record FitProblem(
    double[][] rows,
    int lagCount,
    List<List<Integer>> segments,
    double @Nullable [][] regressors,
    int firstTarget,
    @Nullable Posterior warmStart) {

  public FitProblem {
    require(lagCount >= 1, "A fit needs at least one lag");
    require(
        firstTarget >= lagCount && firstTarget < rows.length - 1,
        "The first target must follow its lags, and leave two rows to predict");
    int seriesCount = rows[0].length;
    segments = segments.stream().map(List::copyOf).toList();
    require(
        seriesCount > 0 && Posterior.isPartition(segments, seriesCount),
        "The segments must hold each series once");
    require(
        regressors == null || regressors.length == rows.length,
        "There must be regressors for every row");
    require(
        warmStart == null || warmStart.seriesCount() == seriesCount, "The start has other series");
  }

  /** No grouping, no regressors, every row that has its lags as a target, and a cold start. */
  public static FitProblem of(double[][] rows, int lagCount) {
    return new FitProblem(
        rows,
        lagCount,
        createSingletonSegments(rows.length == 0 ? 0 : rows[0].length),
        null,
        lagCount,
        null);
  }

  /** Returns one segment per series. */
  public static List<List<Integer>> createSingletonSegments(int seriesCount) {
    return IntStream.range(0, seriesCount).mapToObj(List::of).toList();
  }

  /** Keeps the first target, so that the two fits can be compared. */
  public FitProblem withFewerLags(int lagCount) {
    return new FitProblem(rows, lagCount, segments, regressors, firstTarget, warmStart);
  }

  public FitProblem withSegments(List<List<Integer>> segments) {
    return new FitProblem(rows, lagCount, segments, regressors, firstTarget, warmStart);
  }

  public FitProblem withRegressors(double @Nullable [][] regressors) {
    return new FitProblem(rows, lagCount, segments, regressors, firstTarget, warmStart);
  }

  public FitProblem withStart(@Nullable Posterior warmStart) {
    return new FitProblem(rows, lagCount, segments, regressors, firstTarget, warmStart);
  }

  public int getSeriesCount() {
    return rows[0].length;
  }

  /** Returns the number of predicted rows. */
  public int getTargetCount() {
    return rows.length - firstTarget;
  }

  /** The intercept and the regressors. */
  public int getTermCount() {
    return 1 + (regressors == null ? 0 : regressors[0].length);
  }

  /** Whether {@code other} has the identical array instances, and the same first target. */
  @SuppressWarnings("ReferenceEquality")
  boolean predictsSameRows(FitProblem other) {
    return rows == other.rows && regressors == other.regressors && firstTarget == other.firstTarget;
  }

  static void require(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException(message);
    }
  }
}
