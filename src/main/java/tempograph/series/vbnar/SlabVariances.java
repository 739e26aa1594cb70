package tempograph.series.vbnar;

import static tempograph.math.VectorMath.addScaled;

import java.util.Arrays;
import tempograph.compute.kernel.variational.CoordinateUpdateBuffers;

/** Computes each coefficient's variance in the slab from the eigenbases of a fit's last sweep. */
final class SlabVariances {
  private final double[] settings;

  /** By series index: one eigenvector of that series' segment, and its squares. */
  private final double[][] eigenvectors, squares;

  /**
   * Takes the values of {@link CoordinateUpdateBuffers#settings} and {@link
   * CoordinateUpdateBuffers#basis}. Without grouping, {@code basis} is not read.
   */
  SlabVariances(ProblemShape shape, double[] settings, double[] basis) {
    this.settings = settings;
    eigenvectors = new double[shape.getSeriesCount()][];
    squares = new double[shape.getSeriesCount()][];
    for (int segment = 0; segment < shape.getSegmentCount(); segment++) {
      int start = shape.bounds().get(segment);
      int size = shape.getSegmentSize(segment);
      for (int k = start; size > 1 && k < start + size; k++) {
        int offset = k * shape.getSeriesCount() + start;
        double[] vector = Arrays.copyOfRange(basis, offset, offset + size);
        eigenvectors[k] = vector;
        squares[k] = new double[size];
        Arrays.setAll(squares[k], member -> vector[member] * vector[member]);
      }
    }
  }

  /**
   * Fills {@code variances} for the coefficient row whose Gram diagonal entry is {@code
   * gramDiagonal}.
   */
  void computeRow(int row, double gramDiagonal, double[] variances) {
    for (int start = 0; start < variances.length; ) {
      if (eigenvectors[start] == null) {
        variances[start] =
            computeVariance(gramDiagonal, settings[CoordinateUpdateBuffers.EIGENVALUES + start]);
        start++;
      } else {
        double[] part = computeSegment(start, gramDiagonal, row % variances.length - start);
        System.arraycopy(part, 0, variances, start, part.length);
        start += part.length;
      }
    }
  }

  /** {@code ownIndex} is the row's source relative to {@code start}, and may be out of range. */
  private double[] computeSegment(int start, double gramDiagonal, int ownIndex) {
    int size = eigenvectors[start].length;
    boolean hasOwn = ownIndex >= 0 && ownIndex < size;
    double[] variances = new double[size];
    double[] ownColumn = new double[hasOwn ? size : 0];
    double ownPrecision = 0;
    for (int k = start; k < start + size; k++) {
      double eigenvalue = settings[CoordinateUpdateBuffers.EIGENVALUES + k];
      double variance = computeVariance(gramDiagonal, eigenvalue);
      addScaled(variance, squares[k], variances);
      if (hasOwn) {
        addScaled(variance * eigenvectors[k][ownIndex], eigenvectors[k], ownColumn);
        ownPrecision += eigenvalue * squares[k][ownIndex];
      }
    }
    if (hasOwn) {
      for (int member = 0; member < size; member++) {
        variances[member] -= ownColumn[member] * ownColumn[member] / ownColumn[ownIndex];
      }
      variances[ownIndex] = computeVariance(gramDiagonal, ownPrecision);
    }
    return variances;
  }

  private double computeVariance(double gramDiagonal, double precision) {
    return 1 / (Math.max(gramDiagonal, 0) * precision + 1 / settings[CoordinateUpdateBuffers.SLAB]);
  }
}
