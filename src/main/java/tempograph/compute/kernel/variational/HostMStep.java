package tempograph.compute.kernel.variational;

import static tempograph.compute.kernel.variational.FitTasks.mapFits;
import static tempograph.math.VectorMath.addScaled;

import java.util.Arrays;
import java.util.List;
import tempograph.math.SymmetricDecompositions;
import tempograph.math.SymmetricDecompositions.Eigen;

/** The default methods of {@link VariationalKernels}: read the inputs, compute, write back. */
final class HostMStep {
  private HostMStep() {}

  static void updateNoise(
      VariationalKernels kernels,
      CoordinateUpdateBuffers sweep,
      BatchedMatrix prior,
      BatchedMatrix noise) {
    List<double[]> scatters = kernels.read(sweep.spread());
    List<double[]> priors = kernels.read(prior);
    List<double[]> sums = sweep.isGrouped() ? kernels.read(sweep.sums()) : List.of();
    List<double[]> bases = sweep.isGrouped() ? kernels.read(sweep.basis()) : List.of();
    kernels.write(
        mapFits(
            scatters.size(),
            fit -> {
              if (sweep.isGrouped()) {
                addSpectrum(sweep, bases.get(fit), sums.get(fit), scatters.get(fit));
              }
              return computeNoise(sweep.series(), scatters.get(fit), priors.get(fit));
            }),
        noise);
  }

  private static void addSpectrum(
      CoordinateUpdateBuffers sweep, double[] basis, double[] sums, double[] scatter) {
    int seriesCount = sweep.series();
    for (int segment = 0; segment < sweep.getSegmentCount(); segment++) {
      int start = sweep.bounds().get(segment);
      int size = sweep.getSegmentSize(segment);
      if (size == 1) {
        continue;
      }
      double[][] vectors = new double[size][];
      for (int k = 0; k < size; k++) {
        int offset = (start + k) * seriesCount + start;
        vectors[k] = Arrays.copyOfRange(basis, offset, offset + size);
      }
      for (int member = 0; member < size; member++) {
        double[] row = new double[size];
        for (int k = 0; k < size; k++) {
          addScaled(
              sums[CoordinateUpdateBuffers.SPECTRUM + start + k] * vectors[k][member],
              vectors[k],
              row);
        }
        for (int column = 0; column < size; column++) {
          scatter[(start + member) * seriesCount + start + column] += row[column];
        }
      }
    }
  }

  private static double[] computeNoise(int size, double[] scatter, double[] prior) {
    double[] noise = new double[size * size];
    for (int row = 0; row < size; row++) {
      for (int column = 0; column < size; column++) {
        double sum = (scatter[row * size + column] + scatter[column * size + row]) / 2;
        noise[row * size + column] = (sum + (row == column ? prior[row] : 0)) / prior[size];
      }
    }
    return noise;
  }

  static void factorCholesky(
      VariationalKernels kernels,
      BatchedMatrix matrix,
      BatchedMatrix factor,
      BatchedMatrix logDeterminant) {
    int size = matrix.rows();
    List<double[]> factors =
        mapFits(
            kernels.read(matrix), values -> SymmetricDecompositions.computeCholesky(values, size));
    kernels.write(factors, factor);
    kernels.write(
        mapFits(
            factors,
            values -> new double[] {SymmetricDecompositions.computeLogDeterminant(values, size)}),
        logDeterminant);
  }

  static void invertFactored(
      VariationalKernels kernels, BatchedMatrix factor, BatchedMatrix inverse) {
    kernels.write(
        mapFits(
            kernels.read(factor),
            values -> SymmetricDecompositions.invertCholesky(values, factor.rows())),
        factor);
    kernels.multiply(1, factor, true, factor, false, inverse);
  }

  @SuppressWarnings("ArrayRecordComponent")
  private record Eigenbasis(double[] values, double[] vectors, double[] transposedVectors) {}

  static void decomposeSegments(VariationalKernels kernels, CoordinateUpdateBuffers sweep) {
    List<Eigenbasis> bases =
        mapFits(kernels.read(sweep.precision()), precision -> computeEigenbasis(sweep, precision));
    kernels.write(bases.stream().map(Eigenbasis::values).toList(), sweep.eigenvalues());
    kernels.write(bases.stream().map(Eigenbasis::vectors).toList(), sweep.basis());
    kernels.write(
        bases.stream().map(Eigenbasis::transposedVectors).toList(), sweep.transposedBasis());
  }

  private static Eigenbasis computeEigenbasis(CoordinateUpdateBuffers sweep, double[] precision) {
    int seriesCount = sweep.series();
    var basis =
        new Eigenbasis(
            new double[seriesCount], new double[precision.length], new double[precision.length]);
    for (int segment = 0; segment < sweep.getSegmentCount(); segment++) {
      int start = sweep.bounds().get(segment);
      int size = sweep.getSegmentSize(segment);
      int corner = start * (seriesCount + 1);
      Eigen eigen =
          size == 1
              ? new Eigen(new double[] {precision[corner]}, new double[][] {{1}})
              : SymmetricDecompositions.computeEigen(
                  precision, /* size= */ seriesCount, start, /* count= */ size);
      System.arraycopy(eigen.values(), 0, basis.values, start, size);
      for (int k = 0; k < size; k++) {
        System.arraycopy(eigen.vectors()[k], 0, basis.vectors, corner + k * seriesCount, size);
        for (int member = 0; member < size; member++) {
          basis.transposedVectors[corner + member * seriesCount + k] = eigen.vectors()[k][member];
        }
      }
    }
    return basis;
  }

  static void applyJointStep(
      VariationalKernels kernels, CoordinateUpdateBuffers sweep, BatchedMatrix residual) {
    BatchedMatrix gram = sweep.gram();
    BatchedMatrix packedGram =
        new BatchedMatrix(gram.buffer(), 0, gram.rows(), gram.columns(), gram.columns());
    List<double[]> grams = kernels.read(gram);
    List<double[]> precisions = kernels.read(sweep.precision());
    List<double[]> inclusions = kernels.read(sweep.inclusion());
    List<double[]> means = kernels.read(sweep.mean());
    List<double[]> residuals = kernels.read(residual);
    List<double[]> settings = kernels.read(sweep.settings());
    kernels.write(
        mapFits(
            means.size(),
            fit -> {
              new JointStep(
                      sweep, grams.get(fit), packedGram, precisions.get(fit), inclusions.get(fit))
                  .apply(
                      means.get(fit),
                      residuals.get(fit),
                      settings.get(fit)[CoordinateUpdateBuffers.SLAB]);
              return means.get(fit);
            }),
        sweep.mean());
  }
}
