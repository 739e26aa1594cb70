package tempograph.series.data;

import static tempograph.math.VectorMath.addScaled;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.io.InputException;
import tempograph.series.FitOptions;

/** A panel after the log transform and differencing, with the regressors of each row. */
public final class DesignMatrix {
  public final AlignedPanel panel;
  public final FitOptions options;

  /** The values, or their logs. */
  public final double[][] levels;

  /** The levels after differencing. The first rows, which have no differences, are not used. */
  public final double[][] differenced;

  /** Applies only the transforms that {@code fitOptions} gives explicitly. */
  public DesignMatrix(AlignedPanel panel, FitOptions fitOptions) {
    this.panel = panel;
    options = fitOptions.withTransform(FitOptions.Transform.NONE);
    levels = options.log() ? computeLogs(panel) : panel.values();
    differenced = levels.clone();
    for (int pass = 0; pass < options.difference(); pass++) {
      for (int row = differenced.length - 1; row > pass; row--) {
        differenced[row] = differenced[row].clone();
        addScaled(-1, differenced[row - 1], differenced[row]);
      }
    }
  }

  private static double[][] computeLogs(AlignedPanel panel) {
    double[][] values = panel.values();
    List<String> nonPositiveSeries =
        IntStream.range(0, panel.series().size())
            .filter(series -> Arrays.stream(values).anyMatch(row -> row[series] <= 0))
            .mapToObj(panel.series()::get)
            .toList();
    if (!nonPositiveSeries.isEmpty()) {
      throw new InputException(
          "%s: `log` needs values above 0, and there are others in %s; drop `log`, or use `exclude`"
              .formatted(panel.source(), MessageFormatter.formatNames(nonPositiveSeries)));
    }
    return Arrays.stream(values)
        .map(row -> Arrays.stream(row).map(Math::log).toArray())
        .toArray(double[][]::new);
  }

  public int getRegressorCount() {
    return options.season() - 1 + panel.exogenous().size();
  }

  /** Returns the zero-based index of {@code row} in the seasonal period. */
  public int getSeasonIndex(int row) {
    return Math.floorMod(panel.getTick(row), options.season());
  }

  /** Returns a dummy variable for each season but the first, and then the exogenous values. */
  public double[] createRegressors(int row) {
    var regressors = new double[getRegressorCount()];
    int seasonIndex = getSeasonIndex(row);
    if (seasonIndex > 0) {
      regressors[seasonIndex - 1] = 1;
    }
    if (!panel.exogenous().isEmpty()) {
      double[] exogenousValues = panel.exogenousValues()[row];
      System.arraycopy(
          exogenousValues, 0, regressors, options.season() - 1, exogenousValues.length);
    }
    return regressors;
  }

  /** Returns the regressors of the differenced rows before {@code endRow}. */
  public double[][] createRegressorMatrix(int endRow) {
    return IntStream.range(options.difference(), endRow)
        .mapToObj(this::createRegressors)
        .toArray(double[][]::new);
  }

  public double[][] copyDifferencedRows(int endRow) {
    return Arrays.copyOfRange(differenced, options.difference(), endRow);
  }

  /**
   * Inverts the differencing of {@code path} in place. {@code initialLevels} are the rows that
   * precede it.
   */
  public void integrate(double[][] path, double[][] initialLevels) {
    int order = options.difference();
    for (int row = 0; row < path.length; row++) {
      double weight = -1;
      for (int lag = 1; lag <= order; lag++) {
        weight *= (double) (lag - 1 - order) / lag;
        double[] laggedRow = row >= lag ? path[row - lag] : initialLevels[order + row - lag];
        addScaled(weight, laggedRow, path[row]);
      }
    }
  }

  /** Inverts the log transform, if any. */
  public double toOriginalScale(double level) {
    return options.log() ? Math.exp(level) : level;
  }

  public static double[][] copySubmatrix(double[][] rows, int from, int to, List<Integer> columns) {
    var submatrix = new double[to - from][columns.size()];
    int[] indices = columns.stream().mapToInt(column -> column).toArray();
    for (int row = from; row < to; row++) {
      for (int i = 0; i < indices.length; i++) {
        submatrix[row - from][i] = rows[row][indices[i]];
      }
    }
    return submatrix;
  }

  /**
   * Copies {@code rowCount} values from {@code firstRow}. Past the last row, its value is repeated.
   */
  public static double[] copyColumn(double[][] rows, int firstRow, int rowCount, int column) {
    var values = new double[rowCount];
    for (int index = 0; index < rowCount; index++) {
      values[index] = rows[Math.min(firstRow + index, rows.length - 1)][column];
    }
    return values;
  }
}
