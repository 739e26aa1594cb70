package tempograph.nn;

import tempograph.compute.kernel.dense.Matrix;

/** A matrix of weights, and the matrix in which their gradient accumulates. */
public record WeightAndGradient(Matrix values, Matrix gradient) {
  public WeightAndGradient rows(int first, int count) {
    return new WeightAndGradient(values.rows(first, count), gradient.rows(first, count));
  }

  public WeightAndGradient columns(int first, int count) {
    return new WeightAndGradient(values.columns(first, count), gradient.columns(first, count));
  }
}
