package tempograph.series.forecast;

import static tempograph.math.VectorMath.dot;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;
import tempograph.io.InputException;
import tempograph.math.SymmetricDecompositions;
import tempograph.math.VectorMath;
import tempograph.series.Limits;
import tempograph.series.data.DesignMatrix;
import tempograph.series.var.ImpulseResponseIterator;
import tempograph.series.var.IntegratedNetwork;
import tempograph.series.var.ShockMatrix;

/**
 * Conditions a forecast on given future values. The errors are jointly normal on the transformed
 * scale, with the forecast's own deviations and the correlations that the network implies.
 */
public final class ScenarioConditioner {
  private static final int MAX_GIVEN_VALUES = 2_000;
  private static final double MAX_MULTIPLY_ADDS = 2e10;

  /** Keeps the correlations of collinear series invertible. */
  private static final double RIDGE = 1e-8;

  /** A step, and an index among the network's series. */
  private record Cell(int step, int node) {}

  /** By step, node and independent shock. */
  private final double[][][] responses;

  /** By step and node: the standard deviation of the network's forecast error. */
  private final double[][] deviations;

  private ScenarioConditioner(IntegratedNetwork network, int stepCount) {
    var iterator =
        new ImpulseResponseIterator(network, ShockMatrix.createOrthogonal(network.model()));
    responses = new double[stepCount][][];
    deviations = new double[stepCount][network.model().seriesCount()];
    for (int step = 0; step < stepCount; step++) {
      responses[step] = iterator.next();
      for (int node = 0; node < deviations[step].length; node++) {
        deviations[step][node] =
            Math.hypot(
                step == 0 ? 0 : deviations[step - 1][node],
                VectorMath.computeNorm(responses[step][node]));
        ForecastChecks.requireFinite(deviations[step][node] * deviations[step][node], "`horizon`");
      }
    }
  }

  /** Conditions {@code distribution}, which has one origin and covers the scenario, in place. */
  public static void condition(
      PredictiveDistribution distribution, DesignMatrix design, FittedModel model) {
    double[][] scenario = design.panel.scenario();
    distribution.givenValues = scenario;
    List<Integer> columns = model.fitResult().networkColumns();
    var cells = new ArrayList<Cell>();
    DoubleStream.Builder scores = DoubleStream.builder();
    for (int step = 0; step < scenario.length; step++) {
      for (int node = 0; node < columns.size(); node++) {
        int column = columns.get(node);
        double transformed = distribution.transforms.get(column).apply(scenario[step][column]);
        double score =
            (transformed - distribution.centers[column][step][0])
                / distribution.deviations[column][step][0];
        if (Double.isFinite(score)) {
          cells.add(new Cell(step, node));
          scores.add(score);
        }
      }
    }
    if (cells.isEmpty()) {
      return;
    }
    int stepCount = distribution.centers[0].length;
    double valueCount =
        (double) stepCount * columns.size() * Math.max(columns.size(), cells.size());
    if (cells.size() > MAX_GIVEN_VALUES
        || valueCount > Limits.VALUES
        || valueCount * cells.size() * scenario.length > MAX_MULTIPLY_ADDS) {
      throw new InputException(
          "a scenario of %d values is too large for %d series and %d rows; give fewer values, or use a smaller `horizon`"
              .formatted(cells.size(), columns.size(), stepCount));
    }
    new ScenarioConditioner(model.requireNetwork(design), stepCount)
        .update(distribution, columns, cells, scores.build().toArray());
  }

  private void update(
      PredictiveDistribution distribution,
      List<Integer> columns,
      List<Cell> given,
      double[] scores) {
    int size = given.size();
    var correlations = new double[size * size];
    for (int index = 0; index < size; index++) {
      System.arraycopy(
          computeCorrelations(given.get(index), given), 0, correlations, index * size, size);
      correlations[index * size + index] += RIDGE;
    }
    double[] cholesky = SymmetricDecompositions.computeCholesky(correlations, size);
    for (int step = 0; step < responses.length; step++) {
      for (int node = 0; node < columns.size(); node++) {
        double[] cross = computeCorrelations(new Cell(step, node), given);
        double[] weights = cross.clone();
        SymmetricDecompositions.solve(cholesky, weights);
        double[] deviation = distribution.deviations[columns.get(node)][step];
        distribution.centers[columns.get(node)][step][0] += deviation[0] * dot(weights, scores);
        deviation[0] *= Math.sqrt(Math.max(0, 1 - dot(weights, cross)));
      }
    }
  }

  private double[] computeCorrelations(Cell cell, List<Cell> others) {
    var correlations = new double[others.size()];
    for (int index = 0; index < correlations.length; index++) {
      Cell other = others.get(index);
      for (int shockStep = 0; shockStep <= Math.min(cell.step, other.step); shockStep++) {
        correlations[index] +=
            dot(
                responses[cell.step - shockStep][cell.node],
                responses[other.step - shockStep][other.node]);
      }
      correlations[index] /= deviations[cell.step][cell.node] * deviations[other.step][other.node];
    }
    return correlations;
  }
}
