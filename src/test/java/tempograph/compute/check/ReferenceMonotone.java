package tempograph.compute.check;

import static tempograph.compute.check.Doubles.get;
import static tempograph.compute.check.Doubles.set;

import tempograph.compute.kernel.MonotoneKernels;
import tempograph.compute.kernel.dense.Matrix;

final class ReferenceMonotone implements MonotoneKernels {
  @Override
  public void computeMagnitudes(Matrix source, Matrix out) {
    Doubles.fill(out, (row, column) -> Math.abs(get(source, row, column)));
  }

  @Override
  public void addMagnitudeGradient(Matrix source, Matrix outGradient, Matrix sourceGradient) {
    for (int index = 0; index < source.size(); index++) {
      Doubles.add(
          sourceGradient, index, Math.copySign(1, get(source, index)) * get(outGradient, index));
    }
  }

  @Override
  public void applyTanh(Matrix dual) {
    int count = (int) dual.size() / 2;
    for (int index = 0; index < count; index++) {
      set(dual, count + index, get(dual, count + index) / Math.pow(Math.cosh(get(dual, index)), 2));
      set(dual, index, Math.tanh(get(dual, index)));
    }
  }

  @Override
  public void applyTanhBackward(Matrix result, Matrix gradient) {
    int count = (int) result.size() / 2;
    for (int index = 0; index < count; index++) {
      double tanh = get(result, index);
      double slope = 1 - tanh * tanh;
      double curvature = -2 * tanh * slope;
      double inputDerivative = get(result, count + index) / slope;
      set(
          gradient,
          index,
          get(gradient, index) * slope
              + get(gradient, count + index) * curvature * inputDerivative);
      set(gradient, count + index, get(gradient, count + index) * slope);
    }
  }

  @Override
  public void computeHazardGradient(Matrix dual, Matrix targets) {
    for (int row = 0; row < targets.rows(); row++) {
      double weight = get(targets, row, 1) > 0 ? get(targets, row, 2) : 0;
      double eventWeight = get(targets, row, 0) < 0 ? 0 : weight;
      double value = get(dual, row);
      set(dual, row, weight * Doubles.sigmoid(value) - eventWeight * Doubles.sigmoid(-value));
      set(dual, targets.rows() + row, -eventWeight / get(dual, targets.rows() + row));
    }
  }
}
