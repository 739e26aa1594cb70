package tempograph.series.vbnar;

import static tempograph.math.VectorMath.addScaled;

import java.util.Arrays;
import java.util.stream.IntStream;
import tempograph.compute.kernel.variational.CoordinateUpdateBuffers;
import tempograph.compute.kernel.variational.FitTasks;
import tempograph.math.ArrayMath;
import tempograph.math.SymmetricDecompositions;
import tempograph.parallel.ParallelLoop;

/**
 * Corrects the inclusion probabilities of one target in an ungrouped fit. A mean-field update holds
 * all other coefficients fixed, so it is certain of a source that a correlated one could replace.
 * Here the target's coefficients are integrated out. Each selected coefficient then competes with
 * its removal, and with every replacement by one unselected coefficient. The noise, the prior and
 * the other targets keep their fitted values.
 */
final class CollapsedInclusion {

  /**
   * A finished fit, whose matrices have a row for each lag and source.
   *
   * @param moments {@code X'Y}, and to its right the Gram matrix
   * @param residuals {@code X'Y - gram mean}
   * @param gradients {@code residuals} times the noise's precision
   * @param settings see {@link CoordinateUpdateBuffers#settings}
   */
  @SuppressWarnings("ArrayRecordComponent")
  record State(
      double[] moments,
      double[] residuals,
      double[] gradients,
      double[] inclusion,
      double[] settings) {}

  private final double slab;

  /** The rows of the selected coefficients. */
  private final int[] selectedRows;

  // By row: the prior, and the precision and the linear term of adding that coefficient.
  private final double[] priorLogits, precisions, linearTerms;

  // By selected coefficient: its posterior mean and variance, and its weight in each row's
  // projection.
  private final double[] means, variances;
  private final double[][] projections;

  /** Returns the probabilities of all coefficients. An unselected one stays below the threshold. */
  static double[] compute(State state, ProblemShape shape, int threadLimit) {
    int seriesCount = shape.getSeriesCount();
    var probabilities = new double[state.inclusion.length];
    ParallelLoop.runTasks(
        FitTasks.countUsefulThreads(probabilities.length, threadLimit),
        seriesCount,
        target -> {
          double[] column = new CollapsedInclusion(state, shape, target).computeProbabilities();
          for (int row = 0; row < column.length; row++) {
            probabilities[row * seriesCount + target] = column[row];
          }
        });
    return probabilities;
  }

  private CollapsedInclusion(State state, ProblemShape shape, int target) {
    int seriesCount = shape.getSeriesCount(), rowCount = shape.getRowCount();
    int stride = seriesCount + rowCount;
    slab = state.settings[CoordinateUpdateBuffers.SLAB];
    selectedRows =
        IntStream.range(0, rowCount)
            .filter(
                row -> state.inclusion[row * seriesCount + target] > Posterior.SELECTION_THRESHOLD)
            .toArray();
    // Without grouping, the eigenvalues are the diagonal of the noise's precision.
    double weight = state.settings[CoordinateUpdateBuffers.EIGENVALUES + target];
    priorLogits = new double[rowCount];
    precisions = new double[rowCount];
    linearTerms = new double[rowCount];
    for (int row = 0; row < rowCount; row++) {
      int index = row * seriesCount + target;
      priorLogits[row] =
          state
              .settings[
              row % seriesCount == target
                  ? CoordinateUpdateBuffers.OWN_LOGIT
                  : CoordinateUpdateBuffers.CROSS_LOGIT];
      precisions[row] = weight * state.moments[row * stride + seriesCount + row] + 1 / slab;
      linearTerms[row] =
          state.gradients[index]
              + weight * (state.moments[row * stride + target] - state.residuals[index]);
    }
    var couplings = new double[selectedRows.length][rowCount];
    for (int index = 0; index < selectedRows.length; index++) {
      addScaled(
          weight,
          state.moments,
          selectedRows[index] * stride + seriesCount,
          rowCount,
          couplings[index]);
      couplings[index][selectedRows[index]] += 1 / slab;
    }
    means = new double[selectedRows.length];
    variances = new double[selectedRows.length];
    projections = new double[selectedRows.length][rowCount];
    integrateSelected(couplings);
  }

  /** {@code couplings} are the selected rows of the target's posterior precision. */
  private void integrateSelected(double[][] couplings) {
    int size = selectedRows.length;
    var block = new double[size * size];
    Arrays.setAll(block, index -> couplings[index / size][selectedRows[index % size]]);
    double[] cholesky = SymmetricDecompositions.computeCholesky(block, size);
    for (int index = 0; index < size; index++) {
      var covariances = new double[size];
      covariances[index] = 1;
      SymmetricDecompositions.solve(cholesky, covariances);
      variances[index] = covariances[index];
      for (int other = 0; other < size; other++) {
        means[index] += covariances[other] * linearTerms[selectedRows[other]];
        addScaled(covariances[other], couplings[other], projections[index]);
      }
    }
    for (int index = 0; index < size; index++) {
      addScaled(-means[index], couplings[index], linearTerms);
      for (int row = 0; row < precisions.length; row++) {
        precisions[row] -= couplings[index][row] * projections[index][row];
      }
    }
  }

  /** Returns the log odds of a model with the coefficient of {@code row}, against one without. */
  private double computeLogOdds(int row, double precision, double linearTerm) {
    // Rounding can take the precision of a collinear row below the prior's.
    double bounded = Math.max(precision, 1 / slab);
    return priorLogits[row] + (linearTerm * linearTerm / bounded - Math.log(bounded * slab)) / 2;
  }

  private double[] computeProbabilities() {
    int rowCount = precisions.length;
    var exclusions = new double[rowCount];
    for (int row = 0; row < rowCount; row++) {
      exclusions[row] = 1 / (1 + Math.exp(computeLogOdds(row, precisions[row], linearTerms[row])));
    }
    var retentions = new double[selectedRows.length];
    for (int index = 0; index < selectedRows.length; index++) {
      double[] alternatives = compareAlternatives(index);
      retentions[index] = alternatives[selectedRows[index]];
      for (int row = 0; row < rowCount; row++) {
        exclusions[row] *= 1 - alternatives[row];
      }
    }
    var probabilities = new double[rowCount];
    Arrays.setAll(
        probabilities, row -> Math.min(1 - exclusions[row], Posterior.SELECTION_THRESHOLD));
    for (int index = 0; index < selectedRows.length; index++) {
      probabilities[selectedRows[index]] = retentions[index];
    }
    return probabilities;
  }

  /**
   * Removes one selected coefficient, and returns the probability that each row replaces it. The
   * last element is the probability that none does.
   */
  private double[] compareAlternatives(int index) {
    var logOdds = new double[precisions.length + 1];
    for (int row = 0; row < precisions.length; row++) {
      double slope = projections[index][row] / variances[index];
      logOdds[row] =
          computeLogOdds(
              row,
              precisions[row] + slope * projections[index][row],
              linearTerms[row] + slope * means[index]);
    }
    for (int row : selectedRows) {
      logOdds[row] =
          row == selectedRows[index]
              ? computeLogOdds(row, 1 / variances[index], means[index] / variances[index])
              : Double.NEGATIVE_INFINITY;
    }
    ArrayMath.applySoftmax(logOdds);
    return logOdds;
  }
}
