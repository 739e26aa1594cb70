package tempograph.compute.cpu;

import static tempograph.compute.cpu.loops.HeapBuffer.at;
import static tempograph.compute.cpu.loops.HeapBuffer.floats;
import static tempograph.math.LogSpaceMath.computeSigmoid;

import tempograph.compute.cpu.loops.ElementLoops;
import tempograph.compute.kernel.MonotoneKernels;
import tempograph.compute.kernel.dense.Matrix;

/** Scalar loops, apart from the exponentials of tanh. */
record CpuMonotone(ElementLoops elements) implements MonotoneKernels {
  @Override
  public void computeMagnitudes(Matrix source, Matrix out) {
    for (int row = 0; row < out.rows(); row++) {
      for (int column = 0; column < out.columns(); column++) {
        floats(out)[at(out, row) + column] = Math.abs(floats(source)[at(source, row) + column]);
      }
    }
  }

  @Override
  public void addMagnitudeGradient(Matrix source, Matrix outGradient, Matrix sourceGradient) {
    for (int row = 0; row < source.rows(); row++) {
      for (int column = 0; column < source.columns(); column++) {
        float gradient = floats(outGradient)[at(outGradient, row) + column];
        floats(sourceGradient)[at(sourceGradient, row) + column] +=
            floats(source)[at(source, row) + column] < 0 ? -gradient : gradient;
      }
    }
  }

  @Override
  public void applyTanh(Matrix dual) {
    float[] values = floats(dual);
    float[] exponentials = new float[dual.columns()];
    int rowCount = dual.rows() / 2;
    for (int row = 0; row < rowCount; row++) {
      int value = at(dual, row);
      int derivative = at(dual, rowCount + row);
      elements.exp(values, value, 2, exponentials, 0, exponentials.length);
      for (int i = 0; i < exponentials.length; i++) {
        float tanh = 1 - 2 / (exponentials[i] + 1);
        values[value + i] = tanh;
        values[derivative + i] *= 1 - tanh * tanh;
      }
    }
  }

  @Override
  public void applyTanhBackward(Matrix result, Matrix gradient) {
    float[] results = floats(result);
    float[] gradients = floats(gradient);
    int rowCount = result.rows() / 2;
    for (int row = 0; row < rowCount; row++) {
      int value = at(result, row);
      int derivative = at(result, rowCount + row);
      int byValue = at(gradient, row);
      int byDerivative = at(gradient, rowCount + row);
      for (int i = 0; i < result.columns(); i++) {
        float tanh = results[value + i];
        float slope = 1 - tanh * tanh;
        gradients[byValue + i] =
            gradients[byValue + i] * slope
                - 2 * tanh * results[derivative + i] * gradients[byDerivative + i];
        gradients[byDerivative + i] *= slope;
      }
    }
  }

  @Override
  public void computeHazardGradient(Matrix dual, Matrix targets) {
    float[] values = floats(dual);
    for (int row = 0; row < targets.rows(); row++) {
      int value = at(dual, row);
      int derivative = at(dual, targets.rows() + row);
      var target = RowTarget.read(targets, row);
      if (target.weight() == 0 || target.waitTime() == 0) {
        values[value] = 0;
        values[derivative] = 0;
        continue;
      }
      float fires = target.nextType() < 0 ? 0 : 1;
      float sigmoid = (float) computeSigmoid(values[value]);
      values[value] = target.weight() * (sigmoid - fires * (1 - sigmoid));
      values[derivative] = -target.weight() * fires / Math.max(values[derivative], MIN_DERIVATIVE);
    }
  }
}
