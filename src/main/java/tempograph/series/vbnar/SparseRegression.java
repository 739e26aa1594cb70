package tempograph.series.vbnar;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.compute.Device;
import tempograph.compute.kernel.variational.FitTasks;
import tempograph.compute.kernel.variational.VariationalKernels;
import tempograph.math.ArrayMath;

/**
 * VB-NAR's coordinate updates on any features of the series, in place of their lags. The prior is
 * fixed, and the targets' noise is independent with their own variance.
 */
public final class SparseRegression {
  private static final int SWEEP_COUNT = 5;

  /**
   * One multivariate regression. All columns have the same length, and have their means removed by
   * the fit.
   *
   * @param features by feature and then by series, so a multiple of the number of {@code targets}
   * @param prior between standardized features and targets
   */
  public record Problem(List<double[]> targets, List<double[]> features, Posterior.Prior prior) {
    private ProblemShape getShape() {
      return new ProblemShape(
          features.size() / targets.size(),
          1,
          IntStream.rangeClosed(0, targets.size()).boxed().toList());
    }

    private int getRowCount() {
      return targets.getFirst().length;
    }

    /** Returns the standardized targets and features by row, padded with zero rows. */
    private double[] pack(int rowCount) {
      List<double[]> columns = Stream.concat(targets.stream(), features.stream()).toList();
      var rows = new double[rowCount * columns.size()];
      for (int column = 0; column < columns.size(); column++) {
        double[] scores = ArrayMath.standardize(columns.get(column));
        for (int row = 0; row < scores.length; row++) {
          rows[row * columns.size() + column] = scores[row];
        }
      }
      return rows;
    }

    private double[] restoreUnits(double[] standardized) {
      double[] targetDeviations =
          targets.stream().mapToDouble(ArrayMath::computeStandardDeviation).toArray();
      double[] featureDeviations =
          features.stream().mapToDouble(ArrayMath::computeStandardDeviation).toArray();
      var coefficients = new double[standardized.length];
      for (int index = 0; index < coefficients.length; index++) {
        double deviation = featureDeviations[index / targets.size()];
        coefficients[index] =
            deviation > 0
                ? standardized[index] * targetDeviations[index % targets.size()] / deviation
                : 0;
      }
      return coefficients;
    }
  }

  private SparseRegression() {}

  /** Returns each problem's expected coefficients, by feature and target. */
  public static List<double[]> fit(Device device, List<Problem> problems) {
    return new BatchScheduler(
            device,
            problems.stream().map(Problem::getShape).toList(),
            index -> 2 * problems.get(index).getRowCount())
        .run((kernels, indices, _) ->
            fitBatch(kernels, indices.stream().map(problems::get).toList()));
  }

  private static List<double[]> fitBatch(VariationalKernels kernels, List<Problem> batch) {
    var workspace = new EmWorkspace(kernels, batch.getFirst().getShape());
    int rowCount = batch.stream().mapToInt(Problem::getRowCount).max().orElseThrow();
    workspace.loadDesign(FitTasks.mapFits(batch, problem -> problem.pack(rowCount)), rowCount);

    workspace.setPriors(batch.stream().map(Problem::prior).toList());
    for (int sweep = 0; sweep < SWEEP_COUNT; sweep++) {
      workspace.runUnitNoiseSweep();
    }
    List<double[]> means = kernels.read(workspace.sweep.mean());
    return FitTasks.mapFits(batch.size(), index -> batch.get(index).restoreUnits(means.get(index)));
  }
}
