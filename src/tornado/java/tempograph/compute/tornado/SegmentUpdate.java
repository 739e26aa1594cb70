package tempograph.compute.tornado;

import static tempograph.compute.tornado.CoordinateUpdateKernel.dotWithColumn;

import tempograph.compute.kernel.variational.CoordinateUpdateBuffers;
import uk.ac.manchester.tornado.api.math.TornadoMath;

/**
 * On the device: the update of one group of a row, in stages with a barrier after each.
 *
 * <p>The whole segment's covariance {@code A} is diagonal in the basis. Leaving out the source's
 * own entry {@code i} takes {@code A[:, i] A[i, :] / A[i, i]} from it. A single series is its own
 * basis.
 *
 * @param excludedIndex the source's index in the segment, or -1
 * @param isOwn whether this is the source's own entry
 */
record SegmentUpdate(
    CoordinateUpdateKernel row, int start, int size, int excludedIndex, boolean isOwn) {
  // The rows of the scratch, each with a value per member or per vector of the basis.
  private static final int TARGET = 0;
  private static final int ROTATED = 1;
  private static final int VARIANCE = 2;
  private static final int LOG_VARIANCE = 3;
  private static final int OWN_COLUMN = 4;
  private static final int SLAB_MEAN = 5;
  private static final int UNROTATED_OWN_COLUMN = 6;
  private static final int CHANGE = 7;
  static final int SCRATCH_ROWS = 8;

  /**
   * Values that every lane computes redundantly.
   *
   * @param ownPrecision {@code 1 / A[i, i]}, or zero if nothing is left out
   * @param ownShift the multiple of {@code A[:, i]} to subtract from the slab mean
   */
  record InclusionUpdate(double probability, double ownPrecision, double ownShift) {}

  private DoubleMatrixView getScratchRow(int scratchRow) {
    return row.scratch().sliceFrom(scratchRow, 0);
  }

  /** A row of the scratch times a column of the segment's block of {@code basis}. */
  private double multiplyByBasis(DoubleMatrixView basis, int scratchRow, int column) {
    return size > 1
        ? dotWithColumn(getScratchRow(scratchRow), size, basis.sliceFrom(start, start + column))
        : getScratchRow(scratchRow).get(0, 0);
  }

  void computeTarget() {
    for (int member = row.decoder().lane; member < size; member += row.decoder().laneCount) {
      int column = start + member;
      double groupTerm = 0;
      for (int other = 0; other < size; other++) {
        double mean = other == excludedIndex ? 0 : row.mean().get(0, start + other);
        groupTerm += mean * row.precision().get(start + other, column);
      }
      double target =
          row.gradients().get(0, column)
              + row.gramDiagonal() * (groupTerm - row.weightedChanges().get(0, column));
      getScratchRow(TARGET).set(0, member, member == excludedIndex ? 0 : target);
    }
  }

  void rotateTarget() {
    double slabVariance = row.settings().get(0, CoordinateUpdateBuffers.SLAB);
    for (int vector = row.decoder().lane; vector < size; vector += row.decoder().laneCount) {
      double eigenvalue =
          size > 1
              ? row.settings().get(0, CoordinateUpdateBuffers.EIGENVALUES + start + vector)
              : row.precision().get(start, start);
      double variance = slabVariance / (row.gramDiagonal() * eigenvalue * slabVariance + 1);
      getScratchRow(ROTATED).set(0, vector, multiplyByBasis(row.transposedBasis(), TARGET, vector));
      getScratchRow(VARIANCE).set(0, vector, variance);
      getScratchRow(LOG_VARIANCE).set(0, vector, TornadoMath.log(variance));
      getScratchRow(OWN_COLUMN).set(0, vector, variance * getOwnComponent(vector));
    }
  }

  private double getOwnComponent(int vector) {
    return excludedIndex < 0 ? 0 : row.transposedBasis().get(start + excludedIndex, start + vector);
  }

  private double computeRotatedMean(int vector, double ownShift) {
    return getScratchRow(VARIANCE).get(0, vector) * getScratchRow(ROTATED).get(0, vector)
        - getScratchRow(OWN_COLUMN).get(0, vector) * ownShift;
  }

  /** The group's inclusion. The first lane also adds it to the sums. */
  InclusionUpdate computeInclusion() {
    double ownVariance = 0, ownMean = 0;
    for (int vector = 0; vector < size; vector++) {
      ownVariance += getScratchRow(OWN_COLUMN).get(0, vector) * getOwnComponent(vector);
      ownMean += getScratchRow(OWN_COLUMN).get(0, vector) * getScratchRow(ROTATED).get(0, vector);
    }
    double ownPrecision = excludedIndex < 0 ? 0 : 1 / ownVariance;
    double logDeterminant = excludedIndex < 0 ? 0 : TornadoMath.log(ownPrecision);
    double evidence = 0, squares = 0;
    for (int vector = 0; vector < size; vector++) {
      double slabMean = computeRotatedMean(vector, ownMean * ownPrecision);
      double ownColumn = getScratchRow(OWN_COLUMN).get(0, vector);
      logDeterminant += getScratchRow(LOG_VARIANCE).get(0, vector);
      evidence += slabMean * getScratchRow(ROTATED).get(0, vector);
      squares +=
          slabMean * slabMean
              + getScratchRow(VARIANCE).get(0, vector)
              - ownColumn * ownColumn * ownPrecision;
    }
    int memberCount = excludedIndex < 0 ? size : size - 1;
    double logSlab = TornadoMath.log(row.settings().get(0, CoordinateUpdateBuffers.SLAB));
    double logit =
        row.settings()
                .get(
                    0,
                    isOwn ? CoordinateUpdateBuffers.OWN_LOGIT : CoordinateUpdateBuffers.CROSS_LOGIT)
            + (logDeterminant - memberCount * logSlab + evidence) / 2;
    double distance = Math.abs(logit);
    double odds =
        distance > CoordinateUpdateBuffers.SATURATION_LOGIT ? 0 : TornadoMath.exp(-distance);
    double maxProbability = 1 / (1 + odds);
    double probability = logit > 0 ? maxProbability : odds * maxProbability;
    if (row.decoder().lane < Math.min(size, 1)) {
      double entropy = distance * odds * maxProbability - TornadoMath.log(maxProbability);
      row.sums()
          .add(
              0,
              isOwn ? CoordinateUpdateBuffers.OWN_ACTIVE : CoordinateUpdateBuffers.CROSS_ACTIVE,
              probability);
      row.sums().add(0, CoordinateUpdateBuffers.SIZE, probability * memberCount);
      row.sums().add(0, CoordinateUpdateBuffers.SQUARES, probability * squares);
      row.sums()
          .add(0, CoordinateUpdateBuffers.ENTROPY, entropy + probability * logDeterminant / 2);
    }
    return new InclusionUpdate(probability, ownPrecision, ownMean * ownPrecision);
  }

  void storeMeans(InclusionUpdate inclusionUpdate) {
    for (int member = row.decoder().lane; member < size; member += row.decoder().laneCount) {
      int column = start + member;
      double slabMean = 0, unrotatedOwn = 0;
      for (int vector = 0; vector < size; vector++) {
        double part = size > 1 ? row.basis().get(start + vector, column) : 1;
        slabMean += computeRotatedMean(vector, inclusionUpdate.ownShift) * part;
        unrotatedOwn += getScratchRow(OWN_COLUMN).get(0, vector) * part;
      }
      double change = 0;
      if (member == excludedIndex) {
        slabMean = 0;
      } else {
        change = inclusionUpdate.probability * slabMean - row.mean().get(0, column);
        row.mean().set(0, column, inclusionUpdate.probability * slabMean);
        row.inclusion().set(0, column, inclusionUpdate.probability);
        row.slabMean().set(0, column, slabMean);
      }
      getScratchRow(SLAB_MEAN).set(0, member, slabMean);
      getScratchRow(UNROTATED_OWN_COLUMN).set(0, member, unrotatedOwn);
      getScratchRow(CHANGE).set(0, member, change);
      double variance =
          row.gramDiagonal() * inclusionUpdate.probability * getScratchRow(VARIANCE).get(0, member);
      if (size > 1) {
        row.sums().add(0, CoordinateUpdateBuffers.SPECTRUM + column, variance);
      } else {
        row.scatter().add(column, column, variance);
      }
    }
  }

  /** Adds to the scatter matrix and the row's weighted changes, skipping terms that are zero. */
  void propagateChanges(InclusionUpdate inclusionUpdate) {
    double weight = row.gramDiagonal() * inclusionUpdate.probability;
    int scatterRowCount = weight > 0 ? size : 0;
    for (int member = 0; member < scatterRowCount; member++) {
      double slabMean =
          weight * (1 - inclusionUpdate.probability) * getScratchRow(SLAB_MEAN).get(0, member);
      double unrotatedOwn =
          weight
              * inclusionUpdate.ownPrecision
              * getScratchRow(UNROTATED_OWN_COLUMN).get(0, member);
      for (int other = row.decoder().lane; other < size; other += row.decoder().laneCount) {
        double increment =
            slabMean * getScratchRow(SLAB_MEAN).get(0, other)
                - unrotatedOwn * getScratchRow(UNROTATED_OWN_COLUMN).get(0, other);
        row.scatter().add(start + member, start + other, increment);
      }
    }
    for (int member = 0; member < size; member++) {
      double change = getScratchRow(CHANGE).get(0, member);
      int columnCount = change == 0 ? 0 : row.seriesCount();
      for (int column = row.decoder().lane;
          column < columnCount;
          column += row.decoder().laneCount) {
        row.weightedChanges().add(0, column, change * row.precision().get(start + member, column));
      }
    }
  }
}
