package tempograph.series.vbnar;

import static tempograph.math.VectorMath.addScaled;
import static tempograph.math.VectorMath.dot;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.ejml.dense.row.decomposition.TriangularSolver_DDRM;
import tempograph.math.SymmetricDecompositions;

/**
 * VAGSA (Chu, Huang, Huang and Chen 2019) for VB-NAR's prior. A group's conditional is the update
 * in {@link CoordinateUpdateBuffers}, with a draw in place of the expectation. It runs on the host.
 */
final class GibbsSampler {
  private static final int BURN_IN_SWEEPS = 200;
  static final int DEFAULT_SWEEP_COUNT = 1000;

  private final ElboOptimizerState state;
  private final ProblemShape shape;
  private final int seriesCount;
  private final int rowCount;

  /** See {@link EmWorkspace#moments}. */
  private final double[] moments;

  private final double[] noisePrior;
  private final RandomGenerator random = new SplittableRandom(0);

  /** By row and target. */
  private final double[][] coefficients;

  /** By target and row: {@code X'Y - gram coefficients}. */
  private final double[][] residualProducts;

  private double[] precision = {};
  private Posterior.Prior prior;

  // Of the current sweep.
  private int activeOwnCount, activeCrossCount;

  /** Starts from {@code means}, the coefficients of the variational fit {@code state}. */
  GibbsSampler(ElboOptimizerState state, ProblemShape shape, double[] moments, double[] means) {
    this.state = state;
    this.shape = shape;
    this.moments = moments;
    seriesCount = shape.getSeriesCount();
    rowCount = shape.getRowCount();
    noisePrior = MStepEstimates.computeNoisePrior(state.permuted);
    prior = state.getParameters().prior();
    coefficients = new double[rowCount][seriesCount];
    residualProducts = new double[seriesCount][];
    Arrays.setAll(
        residualProducts,
        target ->
            Arrays.copyOfRange(
                moments, getMomentOffset(target), getMomentOffset(target) + rowCount));
    for (int index = 0; index < means.length; index++) {
      setCoefficient(index / seriesCount, index % seriesCount, means[index]);
    }
  }

  /** Returns where the products of a variable with the lags start. The targets come first. */
  private int getMomentOffset(int variable) {
    return variable * (rowCount + seriesCount) + seriesCount;
  }

  private void setCoefficient(int row, int target, double value) {
    addScaled(
        coefficients[row][target] - value,
        moments,
        getMomentOffset(seriesCount + row),
        rowCount,
        residualProducts[target]);
    coefficients[row][target] = value;
  }

  /** Returns the inclusion frequencies, and the moments of {@code sweepCount} draws. */
  Posterior run(int sweepCount) {
    var counts = new double[rowCount * seriesCount];
    var sums = new double[counts.length];
    var squares = new double[counts.length];
    var noise = new double[seriesCount * seriesCount];
    for (int sweep = -BURN_IN_SWEEPS; sweep < sweepCount; sweep++) {
      double[] scatter = computeScatter();
      samplePrecision(scatter);
      sampleCoefficients();
      samplePrior();
      SweepProgress.recordSweep();
      if (sweep >= 0) {
        addScaled(1 / noisePrior[seriesCount] / sweepCount, scatter, noise);
        for (int index = 0; index < counts.length; index++) {
          double value = coefficients[index / seriesCount][index % seriesCount];
          counts[index] += value == 0 ? 0 : 1;
          sums[index] += value;
          squares[index] += value * value;
        }
      }
    }
    for (int index = 0; index < counts.length; index++) {
      sums[index] /= Math.max(1, counts[index]);
      squares[index] =
          Math.max(0, squares[index] / Math.max(1, counts[index]) - sums[index] * sums[index]);
      counts[index] /= sweepCount;
    }
    return new PosteriorRescaler(state, 1)
        .createPosterior(
            counts,
            sums,
            (values, row) -> System.arraycopy(squares, row * seriesCount, values, 0, seriesCount),
            noise);
  }

  /** Returns the residuals' cross products, plus those of the noise's prior. */
  private double[] computeScatter() {
    var scatter = new double[seriesCount * seriesCount];
    for (int target = 0; target < seriesCount; target++) {
      System.arraycopy(
          moments,
          getMomentOffset(target) - seriesCount,
          scatter,
          target * seriesCount,
          seriesCount);
      scatter[target * seriesCount + target] += noisePrior[target];
    }
    for (int row = 0; row < rowCount; row++) {
      for (int target = 0; target < seriesCount; target++) {
        double value = coefficients[row][target];
        for (int other = 0; value != 0 && other < seriesCount; other++) {
          double product =
              value * (moments[getMomentOffset(other) + row] + residualProducts[other][row]) / 2;
          scatter[target * seriesCount + other] -= product;
          scatter[other * seriesCount + target] -= product;
        }
      }
    }
    return scatter;
  }

  /** Draws from the Wishart distribution, by the Bartlett decomposition. */
  private void samplePrecision(double[] scatter) {
    double[] inverseFactor =
        SymmetricDecompositions.invertCholesky(
            SymmetricDecompositions.computeCholesky(scatter, seriesCount), seriesCount);
    precision = new double[scatter.length];
    for (int column = 0; column < seriesCount; column++) {
      var vector = new double[seriesCount];
      for (int row = column; row < seriesCount; row++) {
        double weight =
            row == column
                ? Math.sqrt(sampleChiSquare(Math.round(noisePrior[seriesCount]) - row))
                : random.nextGaussian();
        addScaled(weight, inverseFactor, row * seriesCount, seriesCount, vector);
      }
      for (int index = 0; index < precision.length; index++) {
        precision[index] += vector[index / seriesCount] * vector[index % seriesCount];
      }
    }
  }

  private void sampleCoefficients() {
    activeOwnCount = 0;
    activeCrossCount = 0;
    var residuals = new double[seriesCount];
    for (int row = 0; row < rowCount; row++) {
      int source = row % seriesCount;
      for (int target = 0; target < seriesCount; target++) {
        residuals[target] = residualProducts[target][row];
      }
      activeOwnCount += sampleGroup(row, new int[] {source}, prior.ownRate(), residuals) ? 1 : 0;
      for (int segment = 0; segment < shape.getSegmentCount(); segment++) {
        int first = shape.bounds().get(segment);
        boolean hasSource = source >= first && source < shape.bounds().get(segment + 1);
        var targets = new int[shape.getSegmentSize(segment) - (hasSource ? 1 : 0)];
        Arrays.setAll(
            targets, index -> first + index + (hasSource && first + index >= source ? 1 : 0));
        activeCrossCount +=
            targets.length > 0 && sampleGroup(row, targets, prior.crossRate(), residuals) ? 1 : 0;
      }
    }
  }

  /**
   * Draws the coefficients of {@code targets} in one row, and returns whether they are active.
   *
   * @param residuals the row's entries of {@link #residualProducts}, which are kept up to date
   */
  private boolean sampleGroup(int row, int[] targets, double rate, double[] residuals) {
    int size = targets.length;
    double gramDiagonal = moments[getMomentOffset(seriesCount + row) + row];
    var slabPrecision = new double[size * size];
    var values = new double[size];
    for (int i = 0; i < size; i++) {
      values[i] = dot(precision, targets[i] * seriesCount, residuals, 0, seriesCount);
      for (int j = 0; j < size; j++) {
        slabPrecision[i * size + j] =
            gramDiagonal * precision[targets[i] * seriesCount + targets[j]];
        values[i] += slabPrecision[i * size + j] * coefficients[row][targets[j]];
      }
      slabPrecision[i * size + i] += 1 / prior.slab();
    }
    double[] cholesky = SymmetricDecompositions.computeCholesky(slabPrecision, size);
    TriangularSolver_DDRM.solveL(cholesky, values, size);
    double logBayesFactor =
        (dot(values, values)
                - SymmetricDecompositions.computeLogDeterminant(cholesky, size)
                - size * Math.log(prior.slab()))
            / 2;
    boolean isActive =
        random.nextDouble() < 1 / (1 + (1 - rate) / rate * Math.exp(-logBayesFactor));
    Arrays.setAll(values, i -> isActive ? values[i] + random.nextGaussian() : 0);
    TriangularSolver_DDRM.solveTranL(cholesky, values, size);
    for (int i = 0; i < size; i++) {
      if (values[i] != coefficients[row][targets[i]]) {
        setCoefficient(row, targets[i], values[i]);
        residuals[targets[i]] = residualProducts[targets[i]][row];
      }
    }
    return isActive;
  }

  private void samplePrior() {
    double squares = MStepEstimates.PRIOR_SLAB_VARIANCE;
    int activeCount = 0;
    for (double[] values : coefficients) {
      for (double value : values) {
        squares += value * value;
        activeCount += value == 0 ? 0 : 1;
      }
    }
    prior =
        new Posterior.Prior(
            squares / sampleChiSquare(activeCount + 1L),
            sampleRate(activeOwnCount, rowCount),
            sampleRate(activeCrossCount, shape.countCrossGroups()));
  }

  /** Draws from the beta posterior of a rate with a uniform prior. */
  private double sampleRate(long activeCount, long groupCount) {
    double active = sampleChiSquare(2 * (activeCount + 1));
    return active / (active + sampleChiSquare(2 * (groupCount - activeCount + 1)));
  }

  private double sampleChiSquare(long degreesOfFreedom) {
    double sum = degreesOfFreedom % 2 == 0 ? 0 : Math.pow(random.nextGaussian(), 2);
    for (long pair = 0; pair < degreesOfFreedom / 2; pair++) {
      sum += 2 * random.nextExponential();
    }
    return sum;
  }
}
