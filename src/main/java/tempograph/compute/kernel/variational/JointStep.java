package tempograph.compute.kernel.variational;

import static tempograph.math.VectorMath.dot;

import java.util.Arrays;
import java.util.stream.IntStream;
import tempograph.math.SymmetricDecompositions;
import tempograph.math.VectorMath;

/**
 * Maximizes the ELBO jointly over the active coefficients, with all else fixed. That is a linear
 * system, in which two coefficients are coupled by the Gram entry of their rows times the precision
 * of their targets. Conjugate gradients solve it, with each target's own block as the
 * preconditioner, so collinear lags do not slow them.
 */
public final class JointStep {
  private static final int MAX_ITERATIONS = 25;

  /** Iteration stops when the gain falls to this fraction of its maximum. */
  public static final double GAIN_TOLERANCE = 1e-4;

  /** Keeps a block positive definite, whatever the rounding of collinear rows. */
  public static final double RIDGE = 1e-12;

  /** A step's budget in multiply-adds is the larger of this and the cost of one sweep. */
  private static final double MIN_WORK_BUDGET = 1e7;

  private final CoordinateUpdateBuffers sweep;
  private final int seriesCount;
  private final double[] precision;
  private final double[] inclusion;

  /** The rows that have an active coefficient, and their Gram matrix. */
  private final int[] rows;

  private final double[][] gram;

  /** For each target, the indices of its active coefficients' rows in {@code rows}. */
  private final int[][] active;

  /** Takes one fit's values. {@code gramView} locates the Gram matrix in {@code fullGram}. */
  public JointStep(
      CoordinateUpdateBuffers sweep,
      double[] fullGram,
      BatchedMatrix gramView,
      double[] precision,
      double[] inclusion) {
    this.sweep = sweep;
    this.precision = precision;
    this.inclusion = inclusion;
    seriesCount = sweep.series();
    rows = IntStream.range(0, gramView.rows()).filter(this::hasActive).toArray();
    gram = new double[rows.length][rows.length];
    for (int slot = 0; slot < rows.length; slot++) {
      gather(fullGram, gramView.at(rows[slot], 0), gram[slot]);
    }
    active = new int[seriesCount][];
    Arrays.setAll(
        active,
        target ->
            IntStream.range(0, rows.length)
                .filter(index -> isActive(rows[index], target))
                .toArray());
  }

  private void gather(double[] fullGram, int from, double[] row) {
    for (int slot = 0; slot < rows.length; slot++) {
      row[slot] = fullGram[from + rows[slot]];
    }
  }

  private boolean isActive(int row, int target) {
    return inclusion[row * seriesCount + target] > 0.5;
  }

  private boolean hasActive(int row) {
    for (int target = 0; target < seriesCount; target++) {
      if (isActive(row, target)) {
        return true;
      }
    }
    return false;
  }

  /**
   * The iteration limit that keeps a step within the multiply-adds of one sweep. Below 1, the step
   * is skipped.
   *
   * @param activeCounts for each target, the number of its active coefficients
   * @param activeRowCount the number of rows that have an active coefficient
   */
  public static int computeIterationLimit(
      CoordinateUpdateBuffers sweep, int[] activeCounts, int activeRowCount) {
    int seriesCount = sweep.series();
    int lagCount = sweep.mean().rows() / seriesCount;
    double budget =
        Math.max(CoordinateUpdateBuffers.countMultiplyAdds(seriesCount, lagCount), MIN_WORK_BUDGET);
    double iterationCost = 1;
    for (int count : activeCounts) {
      budget -= Math.pow(count, 3) / 6;
      iterationCost += count * (double) (seriesCount + activeRowCount + count);
    }
    return (int) Math.min(budget / iterationCost, MAX_ITERATIONS);
  }

  /**
   * Updates {@code mean}, unless so many coefficients are active that sweeps are cheaper.
   *
   * @param residual {@code X'Y} less the Gram matrix times {@code mean}
   */
  public void apply(double[] mean, double[] residual, double slabVariance) {
    int[] activeCounts = Arrays.stream(active).mapToInt(slots -> slots.length).toArray();
    int iterationLimit = computeIterationLimit(sweep, activeCounts, rows.length);
    if (iterationLimit < 1) {
      return;
    }
    double[][] gradient = createZeros();
    double[][] penalty = createZeros();
    for (int segment = 0; segment < sweep.getSegmentCount(); segment++) {
      int start = sweep.bounds().get(segment);
      for (int target = start; target < start + sweep.getSegmentSize(segment); target++) {
        for (int index = 0; index < active[target].length; index++) {
          int slot = active[target][index];
          int rowOffset = rows[slot] * seriesCount;
          double probability = inclusion[rowOffset + target];
          double inclusionPenalty = Math.max(gram[slot][slot], 0) * (1 - probability) / probability;
          double groupTerm =
              computeGroupTerm(mean, rows[slot], target, start, sweep.getSegmentSize(segment));
          penalty[target][index] =
              inclusionPenalty * precision[target * seriesCount + target]
                  + 1 / (probability * slabVariance);
          gradient[target][index] =
              dot(residual, rowOffset, precision, target * seriesCount, seriesCount)
                  - inclusionPenalty * groupTerm
                  - mean[rowOffset + target] / (probability * slabVariance);
        }
      }
    }
    double[][] step = solve(penalty, gradient, iterationLimit);
    for (int target = 0; target < seriesCount; target++) {
      for (int index = 0; index < active[target].length; index++) {
        mean[rows[active[target][index]] * seriesCount + target] += step[target][index];
      }
    }
  }

  /** The means of a coefficient's group, times their precision with its target. */
  private double computeGroupTerm(double[] mean, int row, int target, int start, int size) {
    int source = row % seriesCount;
    double own = mean[row * seriesCount + source] * precision[target * seriesCount + source];
    if (target == source) {
      return own;
    }
    double segmentTerm =
        dot(mean, row * seriesCount + start, precision, target * seriesCount + start, size);
    return source >= start && source < start + size ? segmentTerm - own : segmentTerm;
  }

  private double[][] solve(double[][] penalty, double[][] gradient, int iterationLimit) {
    double[][] factors = new double[seriesCount][];
    Arrays.setAll(factors, target -> factorBlock(target, penalty[target]));
    double[][] step = createZeros();
    double[][] direction = createZeros();
    double maxGain = 0;
    double previousGain = Double.POSITIVE_INFINITY;
    for (int iteration = 0; iteration < iterationLimit; iteration++) {
      double[][] preconditioned = new double[seriesCount][];
      for (int target = 0; target < seriesCount; target++) {
        preconditioned[target] = gradient[target].clone();
        SymmetricDecompositions.solve(factors[target], preconditioned[target]);
      }
      double gain = computeDotProduct(gradient, preconditioned);
      maxGain = Math.max(maxGain, gain);
      if (gain <= GAIN_TOLERANCE * maxGain) {
        break;
      }
      addScaled(gain / previousGain, direction, preconditioned);
      direction = preconditioned;
      double[][] systemProduct = multiplyBySystem(penalty, direction);
      double length = gain / computeDotProduct(direction, systemProduct);
      addScaled(length, direction, step);
      addScaled(-length, systemProduct, gradient);
      previousGain = gain;
    }
    return step;
  }

  private double[] factorBlock(int target, double[] penalty) {
    int[] slots = active[target];
    double weight = precision[target * seriesCount + target];
    double[] block = new double[slots.length * slots.length];
    for (int index = 0; index < slots.length; index++) {
      for (int other = 0; other < slots.length; other++) {
        block[index * slots.length + other] = weight * gram[slots[index]][slots[other]];
      }
      block[index * slots.length + index] +=
          penalty[index] + RIDGE * weight * gram[slots[index]][slots[index]];
    }
    return slots.length == 0 ? block : SymmetricDecompositions.computeCholesky(block, slots.length);
  }

  /** The system's matrix times {@code direction}. */
  private double[][] multiplyBySystem(double[][] penalty, double[][] direction) {
    double[][] systemProduct = createZeros();
    var weightedDirection = new double[rows.length];
    for (int target = 0; target < seriesCount; target++) {
      Arrays.fill(weightedDirection, 0);
      for (int other = 0; other < seriesCount; other++) {
        scatter(
            precision[target * seriesCount + other],
            direction[other],
            active[other],
            weightedDirection);
      }
      for (int index = 0; index < active[target].length; index++) {
        systemProduct[target][index] =
            dot(gram[active[target][index]], weightedDirection)
                + penalty[target][index] * direction[target][index];
      }
    }
    return systemProduct;
  }

  private static void scatter(double factor, double[] values, int[] slots, double[] sum) {
    for (int index = 0; index < slots.length; index++) {
      sum[slots[index]] += factor * values[index];
    }
  }

  /** One for each active coefficient. */
  private double[][] createZeros() {
    double[][] zeros = new double[seriesCount][];
    Arrays.setAll(zeros, target -> new double[active[target].length]);
    return zeros;
  }

  private static double computeDotProduct(double[][] left, double[][] right) {
    double sum = 0;
    for (int target = 0; target < left.length; target++) {
      sum += dot(left[target], right[target]);
    }
    return sum;
  }

  private static void addScaled(double factor, double[][] values, double[][] sum) {
    for (int target = 0; target < values.length; target++) {
      VectorMath.addScaled(factor, values[target], sum[target]);
    }
  }
}
