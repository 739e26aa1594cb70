package tempograph.compute.kernel.variational;

import java.util.List;

/**
 * What a coordinate sweep reads and writes. Coefficients are {@code lag * series + source} by
 * target. A row's groups are its source's own entry, and then each segment without that entry.
 *
 * <p>With {@code W} the precision, {@code e} the row's diagonal entry of {@code gram} and {@code
 * target = gradient[g] + e W[g, g] mean[g]}, group {@code g} gets
 *
 * <pre>
 * V = inverse(e W[g, g] + I / slab)
 * slabMean = V target
 * logit(inclusion) = logit(rate) + (log det(V / slab) + slabMean . target) / 2
 * mean = inclusion slabMean
 * </pre>
 *
 * @param bounds segment {@code s} has the series from {@code bounds[s]} to {@code bounds[s + 1]}
 * @param gradients row {@code i} is {@code (X'Y - gram mean) W} of row {@code first + i}, before
 *     any of the call's rows is updated. It is overwritten
 * @param weightedMeanChanges scratch of the same shape, for the changes of the means times {@code
 *     W}
 * @param precision symmetric
 * @param basis series by series: in each segment's diagonal block, the eigenvectors of that block
 *     of the precision, as rows. Segments of one series have none
 * @param transposedBasis the same, as columns
 * @param settings one row: see {@link #SLAB} and what follows it
 * @param spread accumulates {@code e} times each group's covariance, less the part in {@link
 *     #SPECTRUM}
 * @param sums one row that accumulates the sums for the M step: see {@link #OWN_ACTIVE} and what
 *     follows
 */
public record CoordinateUpdateBuffers(
    List<Integer> bounds,
    BatchedMatrix gram,
    BatchedMatrix gradients,
    BatchedMatrix weightedMeanChanges,
    BatchedMatrix mean,
    BatchedMatrix inclusion,
    BatchedMatrix slabMean,
    BatchedMatrix precision,
    BatchedMatrix basis,
    BatchedMatrix transposedBasis,
    BatchedMatrix settings,
    BatchedMatrix spread,
    BatchedMatrix sums) {
  public static final int SLAB = 0;
  public static final int OWN_LOGIT = 1;
  public static final int CROSS_LOGIT = 2;

  /** From here, the eigenvalue of each row of the basis. */
  public static final int EIGENVALUES = 3;

  /** The inclusions of own entries. */
  public static final int OWN_ACTIVE = 0;

  /** The inclusions of the other groups. */
  public static final int CROSS_ACTIVE = 1;

  /** Each inclusion times its group's size. */
  public static final int SIZE = 2;

  /** The expected squares of the coefficients. */
  public static final int SQUARES = 3;

  /** The entropy of each inclusion, plus the inclusion times {@code log det V / 2}. */
  public static final int ENTROPY = 4;

  /** From here, the scatter along each row of the basis. */
  public static final int SPECTRUM = 5;

  /** Beyond this logit an inclusion is exactly 0 or 1, which avoids work and denormal numbers. */
  public static final double SATURATION_LOGIT = 60;

  public int series() {
    return mean.columns();
  }

  public int getSegmentCount() {
    return bounds.size() - 1;
  }

  public int getSegmentSize(int segment) {
    return bounds.get(segment + 1) - bounds.get(segment);
  }

  /** Whether any segment has more than one series. */
  public boolean isGrouped() {
    return getSegmentCount() < series();
  }

  /** The part of {@code settings} from {@link #EIGENVALUES}, as one column. */
  public BatchedMatrix eigenvalues() {
    return new BatchedMatrix(settings.buffer(), settings.at(0, EIGENVALUES), series(), 1, 1);
  }

  /** The multiply-adds of one sweep. */
  public static double countMultiplyAdds(int seriesCount, int lagCount) {
    return lagCount * (lagCount + 3.0) * seriesCount * seriesCount * seriesCount;
  }
}
