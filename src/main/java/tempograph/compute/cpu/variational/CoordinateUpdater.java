package tempograph.compute.cpu.variational;

import static tempograph.compute.cpu.variational.CpuVariationalKernels.getArray;

import java.util.Arrays;
import tempograph.compute.cpu.loops.DoubleLoops;
import tempograph.compute.kernel.variational.BatchedMatrix;
import tempograph.compute.kernel.variational.CoordinateUpdateBuffers;

/**
 * The group updates of one fit, as {@link CoordinateUpdateBuffers} defines them. All of its
 * matrices but the Gram matrix are contiguous, and start at offset 0.
 */
final class CoordinateUpdater {
  /** Up to this many changes of means are added to {@code precisionDeltas} in one pass. */
  private static final int MAX_PENDING_COUNT = 8;

  /** Wider rows are read only a few at a time, which the cache can follow. */
  private static final int MAX_NARROW_WIDTH = 64;

  // Within these, a logit stays below CoordinateUpdateBuffers.SATURATION_LOGIT.
  private static final double MAX_MODERATE_EXPONENT = 30;
  private static final double MIN_SHRINKAGE = 1e-20;

  private final DoubleLoops loops;
  private final int seriesCount;
  private final int[] bounds;
  private final BatchedMatrix gramShape;
  private final double[] gram, gradients, precisionDeltas, mean, inclusion, slabMean;
  private final double[] precision, basis, transposedBasis, settings, spread, sums;
  private final double slab;
  private final double logSlab;

  /** A segment's target, its coordinates in the basis, the variances there, and scratch space. */
  private final double[] target, rotated, variances, ownColumn;

  /** By earlier row: its negated Gram entry with the current row. */
  private final double[] couplings;

  /**
   * The changes of the means from column {@code firstPending}, which {@code precisionDeltas} lacks.
   */
  private final double[] changes;

  private int firstPending;
  private int pendingCount;

  /** The entropy in the sums still lacks the logarithm of this. */
  private double pendingNormalizer = 1;

  // The row that is being updated: its offsets in the coefficients and in the gradients.
  private int rowOffset;
  private int gradientOffset;
  private int source;
  private double gramDiagonal;

  CoordinateUpdater(DoubleLoops loops, CoordinateUpdateBuffers sweep, int fit) {
    this.loops = loops;
    seriesCount = sweep.series();
    bounds = new int[sweep.bounds().size()];
    Arrays.setAll(bounds, sweep.bounds()::get);
    gramShape = sweep.gram();
    gram = getArray(sweep.gram(), fit);
    gradients = getArray(sweep.gradients(), fit);
    precisionDeltas = getArray(sweep.weightedMeanChanges(), fit);
    mean = getArray(sweep.mean(), fit);
    inclusion = getArray(sweep.inclusion(), fit);
    slabMean = getArray(sweep.slabMean(), fit);
    precision = getArray(sweep.precision(), fit);
    basis = getArray(sweep.basis(), fit);
    transposedBasis = getArray(sweep.transposedBasis(), fit);
    settings = getArray(sweep.settings(), fit);
    spread = getArray(sweep.spread(), fit);
    sums = getArray(sweep.sums(), fit);
    slab = settings[CoordinateUpdateBuffers.SLAB];
    logSlab = Math.log(slab);
    target = new double[seriesCount];
    rotated = new double[seriesCount];
    variances = new double[seriesCount];
    ownColumn = new double[seriesCount];
    couplings = new double[sweep.gradients().rows()];
    changes = new double[seriesCount];
  }

  void run(int first, int count) {
    for (int row = first; row < first + count; row++) {
      updateRow(first, row);
    }
    flushEntropy();
  }

  /** A row of {@code precisionDeltas} is the change of its means times the precision. */
  private void updateRow(int first, int row) {
    rowOffset = row * seriesCount;
    gradientOffset = (row - first) * seriesCount;
    source = row % seriesCount;
    // Rounding can leave a lag that the regressors explain just below zero.
    gramDiagonal = Math.max(gram[gramShape.at(row, row)], 0);
    for (int earlier = first; earlier < row; earlier++) {
      couplings[earlier - first] = -gram[gramShape.at(row, earlier)];
    }
    addRows(couplings, row - first, precisionDeltas, 0, gradients, gradientOffset, seriesCount);
    Arrays.fill(precisionDeltas, gradientOffset, gradientOffset + seriesCount, 0);
    updateEntry(source, CoordinateUpdateBuffers.OWN_LOGIT, CoordinateUpdateBuffers.OWN_ACTIVE);
    for (int segment = 0; segment + 1 < bounds.length; segment++) {
      int start = bounds[segment];
      int size = bounds[segment + 1] - start;
      if (size > 1 || start != firstPending + pendingCount || pendingCount >= MAX_PENDING_COUNT) {
        flush();
      }
      if (size > 1) {
        updateSegment(start, size);
      } else if (start != source) {
        updateEntry(
            start, CoordinateUpdateBuffers.CROSS_LOGIT, CoordinateUpdateBuffers.CROSS_ACTIVE);
      }
    }
    flush();
  }

  /** Adds the pending changes to {@code precisionDeltas}. */
  private void flush() {
    addRows(
        changes,
        pendingCount,
        precision,
        firstPending * seriesCount,
        precisionDeltas,
        gradientOffset,
        seriesCount);
    pendingCount = 0;
  }

  private double computeGradient(int column) {
    double weightedChange = precisionDeltas[gradientOffset + column];
    for (int index = 0; index < pendingCount; index++) {
      weightedChange += changes[index] * precision[(firstPending + index) * seriesCount + column];
    }
    return gradients[gradientOffset + column] - gramDiagonal * weightedChange;
  }

  private void updateEntry(int column, int prior, int active) {
    double weight = gramDiagonal * precision[column * seriesCount + column];
    double naturalMean = computeGradient(column) + weight * mean[rowOffset + column];
    double shrinkage = 1 / (weight * slab + 1);
    double variance = slab * shrinkage;
    double slabCenter = variance * naturalMean;
    double square = slabCenter * slabCenter;
    double exponent = settings[prior] + slabCenter * naturalMean / 2;
    double probability =
        Math.abs(exponent) < MAX_MODERATE_EXPONENT && shrinkage > MIN_SHRINKAGE
            ? computeModerateInclusion(active, exponent, shrinkage, square + variance)
            : computeInclusion(
                prior, active, 1, Math.log(variance), slabCenter * naturalMean, square + variance);
    spread[column * seriesCount + column] +=
        gramDiagonal * probability * (variance + (1 - probability) * square);
    set(column, probability, slabCenter);
  }

  /**
   * The whole segment's covariance {@code A} is diagonal in the basis. Leaving out the source's own
   * entry {@code i} takes {@code A[:, i] A[i, :] / A[i, i]} from it.
   */
  private void updateSegment(int start, int size) {
    int corner = start * seriesCount + start;
    int ownIndex = source >= start && source < start + size ? source - start : -1;
    rotateTarget(start, size, ownIndex);
    double logDeterminant = 0, product = 1, trace = 0;
    double ownVariance = 0, ownSquares = 0, ownMean = 0;
    for (int k = 0; k < size; k++) {
      double variance =
          slab
              / (gramDiagonal * settings[CoordinateUpdateBuffers.EIGENVALUES + start + k] * slab
                  + 1);
      variances[k] = variance;
      trace += variance;
      // One logarithm serves many factors.
      product *= variance;
      if (product < 1e-200 || product > 1e200) {
        logDeterminant += Math.log(product);
        product = 1;
      }
      double part = ownIndex < 0 ? 0 : transposedBasis[corner + ownIndex * seriesCount + k];
      ownColumn[k] = variance * part;
      ownVariance += ownColumn[k] * part;
      ownSquares += ownColumn[k] * ownColumn[k];
      ownMean += ownColumn[k] * rotated[k];
    }
    double ownPrecision = ownIndex < 0 ? 0 : 1 / ownVariance;
    logDeterminant += Math.log(ownIndex < 0 ? product : product * ownPrecision);
    double evidence = 0, squares = trace - ownSquares * ownPrecision;
    for (int k = 0; k < size; k++) {
      double slabCenter = variances[k] * rotated[k] - ownColumn[k] * ownMean * ownPrecision;
      evidence += slabCenter * rotated[k];
      squares += slabCenter * slabCenter;
      rotated[k] = slabCenter;
    }
    int memberCount = ownIndex < 0 ? size : size - 1;
    double probability =
        computeInclusion(
            CoordinateUpdateBuffers.CROSS_LOGIT,
            CoordinateUpdateBuffers.CROSS_ACTIVE,
            memberCount,
            logDeterminant,
            evidence,
            squares);
    rotateBack(rotated, corner, size);
    for (int member = 0; member < size; member++) {
      if (member == ownIndex) {
        target[member] = 0;
        addPendingChange(start + member, 0);
      } else {
        set(start + member, probability, target[member]);
      }
    }
    if (probability > 0) {
      double weight = gramDiagonal * probability;
      loops.addScaled(weight, variances, 0, sums, CoordinateUpdateBuffers.SPECTRUM + start, size);
      addOuterProduct(weight * (1 - probability), corner, size);
      if (ownIndex >= 0) {
        rotateBack(ownColumn, corner, size);
        addOuterProduct(-weight * ownPrecision, corner, size);
      }
    }
  }

  private void rotateTarget(int start, int size, int ownIndex) {
    int corner = start * seriesCount + start;
    for (int member = 0; member < size; member++) {
      target[member] = computeGradient(start + member);
      rotated[member] = member == ownIndex ? 0 : gramDiagonal * mean[rowOffset + start + member];
    }
    addRows(rotated, size, precision, corner, target, 0, size);
    if (ownIndex >= 0) {
      target[ownIndex] = 0;
    }
    Arrays.fill(rotated, 0, size, 0);
    addRows(target, size, transposedBasis, corner, rotated, 0, size);
  }

  /** Sets {@code target} to the vector with these coordinates in the basis. */
  private void rotateBack(double[] coordinates, int corner, int size) {
    Arrays.fill(target, 0, size, 0);
    addRows(coordinates, size, basis, corner, target, 0, size);
  }

  private void addOuterProduct(double weight, int corner, int size) {
    for (int member = 0; weight != 0 && member < size; member++) {
      loops.addScaled(
          weight * target[member], target, 0, spread, corner + member * seriesCount, size);
    }
  }

  /** Adds {@code count} rows of {@code matrix}, each times its factor. */
  private void addRows(
      double[] factors, int count, double[] matrix, int corner, double[] sum, int to, int width) {
    // A group that is certainly inactive has means of exactly 0.
    while (count > 0 && factors[count - 1] == 0) {
      count--;
    }
    int blockSize = width > MAX_NARROW_WIDTH ? MAX_PENDING_COUNT : count;
    for (int first = 0; first < count; first += blockSize) {
      int rows = Math.min(blockSize, count - first);
      loops.addRows(
          factors, first, rows, matrix, corner + first * seriesCount, seriesCount, sum, to, width);
    }
  }

  /** A group's inclusion, which is also added to the sums. */
  private double computeInclusion(
      int prior, int active, int size, double logDeterminant, double evidence, double squares) {
    double logit = settings[prior] + (logDeterminant - size * logSlab + evidence) / 2;
    double distance = Math.abs(logit);
    double odds = distance > CoordinateUpdateBuffers.SATURATION_LOGIT ? 0 : Math.exp(-distance);
    double maxProbability = 1 / (1 + odds);
    double probability = logit > 0 ? maxProbability : odds * maxProbability;
    sums[active] += probability;
    sums[CoordinateUpdateBuffers.SIZE] += probability * size;
    sums[CoordinateUpdateBuffers.SQUARES] += probability * squares;
    sums[CoordinateUpdateBuffers.ENTROPY] +=
        distance * odds * maxProbability
            - Math.log(maxProbability)
            + probability * logDeterminant / 2;
    return probability;
  }

  /**
   * The same for a single entry that is far from certain, as nearly all are. Its odds are {@code
   * exp(exponent) sqrt(shrinkage)}, and its entropy needs no logarithm of its own.
   */
  private double computeModerateInclusion(
      int active, double exponent, double shrinkage, double squares) {
    double odds = Math.exp(exponent) * Math.sqrt(shrinkage);
    double probability = odds / (1 + odds);
    sums[active] += probability;
    sums[CoordinateUpdateBuffers.SIZE] += probability;
    sums[CoordinateUpdateBuffers.SQUARES] += probability * squares;
    sums[CoordinateUpdateBuffers.ENTROPY] += probability * (logSlab / 2 - exponent);
    pendingNormalizer *= 1 + odds;
    if (pendingNormalizer > 1e200) {
      flushEntropy();
    }
    return probability;
  }

  private void flushEntropy() {
    sums[CoordinateUpdateBuffers.ENTROPY] += Math.log(pendingNormalizer);
    pendingNormalizer = 1;
  }

  private void set(int column, double probability, double slabCenter) {
    addPendingChange(column, probability * slabCenter - mean[rowOffset + column]);
    mean[rowOffset + column] = probability * slabCenter;
    inclusion[rowOffset + column] = probability;
    slabMean[rowOffset + column] = slabCenter;
  }

  /** The column follows those that are pending. */
  private void addPendingChange(int column, double change) {
    firstPending = column - pendingCount;
    changes[pendingCount++] = change;
  }
}
