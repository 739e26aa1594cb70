package tempograph.series.transform;

import static tempograph.math.VectorMath.addScaled;
import static tempograph.math.VectorMath.dot;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import tempograph.compute.Device;
import tempograph.series.vbnar.CrossProducts;

/** Screens predictors of one response, given a few controls. */
final class PartialRegression {
  /** A vector is linearly dependent if at most this fraction of its squared norm remains. */
  private static final double RANK_TOLERANCE = 1e-9;

  private final List<double[]> basis = new ArrayList<>();
  private final double[] residuals;
  private final double residualSum;

  PartialRegression(List<double[]> controls, double[] response) {
    for (double[] control : controls) {
      double[] vector = removeControls(control);
      double squaredNorm = dot(vector, vector);
      if (squaredNorm > RANK_TOLERANCE * dot(control, control)) {
        Arrays.setAll(vector, index -> vector[index] / Math.sqrt(squaredNorm));
        basis.add(vector);
      }
    }
    residuals = removeControls(response);
    residualSum = dot(residuals, residuals);
  }

  /** Returns the residuals of the response on the controls. */
  double[] getResiduals() {
    return residuals;
  }

  private double[] removeControls(double[] values) {
    double[] remainder = values.clone();
    for (double[] vector : basis) {
      addScaled(-dot(vector, remainder), vector, remainder);
    }
    return remainder;
  }

  /**
   * Returns the squared partial correlation of each regression's response with each predictor.
   * Neither list is empty.
   */
  static double[][] computeSquaredCorrelations(
      List<PartialRegression> regressions, List<double[]> predictors, Device device) {
    var vectors = new ArrayList<double[]>();
    for (PartialRegression regression : regressions) {
      vectors.add(regression.residuals);
      vectors.addAll(regression.basis);
    }
    double[] weights = LeastSquares.createPolynomials(vectors.getFirst().length, 0).getFirst();
    double[] products =
        CrossProducts.compute(
                device, List.of(new CrossProducts.Problem(vectors, predictors, weights)))
            .getFirst();
    double[] squaredNorms = predictors.stream().mapToDouble(each -> dot(each, each)).toArray();
    var scores = new double[regressions.size()][];
    for (int index = 0, offset = 0; index < scores.length; index++) {
      scores[index] = regressions.get(index).scorePredictors(products, offset, squaredNorms);
      offset += (1 + regressions.get(index).basis.size()) * predictors.size();
    }
    return scores;
  }

  /** From {@code offset}, {@code products} has a row for the residuals and each basis vector. */
  private double[] scorePredictors(double[] products, int offset, double[] squaredNorms) {
    var scores = new double[squaredNorms.length];
    for (int predictor = 0; predictor < scores.length; predictor++) {
      double remainder = squaredNorms[predictor];
      for (int row = 1; row <= basis.size(); row++) {
        remainder -= Math.pow(products[offset + row * scores.length + predictor], 2);
      }
      if (remainder > RANK_TOLERANCE * squaredNorms[predictor] && residualSum > 0) {
        scores[predictor] = Math.pow(products[offset + predictor], 2) / remainder / residualSum;
      }
    }
    return scores;
  }
}
