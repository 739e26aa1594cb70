package tempograph.compute.kernel.dense;

import static tempograph.compute.kernel.dense.Activation.IDENTITY;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code out = in * transpose(weight) + bias}. The bias is broadcast, so it may have a row per
 * type.
 *
 * @param forwardOperand the transpose of the weight, which has a row for each output
 * @param backwardOperand the weight itself
 * @param biasGradient null if and only if {@code bias} is
 */
public record Linear(
    DenseKernels dense,
    GemmOperand forwardOperand,
    GemmOperand backwardOperand,
    Matrix weightGradient,
    @Nullable Matrix bias,
    @Nullable Matrix biasGradient) {
  public Matrix getWeight() {
    return backwardOperand.matrix();
  }

  public void apply(Matrix in, Activation activation, Matrix out) {
    dense.multiply(in, forwardOperand, bias, activation, out);
  }

  /** Adds the product to {@code out}, which replaces the bias, and applies {@code activation}. */
  public void applyAccumulating(Matrix in, Activation activation, Matrix out) {
    dense.multiply(in, forwardOperand, out, activation, out);
  }

  /** The argument of {@link DenseKernels#addLayerGradients} for this layer. */
  public LayerGradient describeGradient(Matrix in, Matrix outGradient) {
    return new LayerGradient(in, outGradient, weightGradient, biasGradient);
  }

  /** Adds to the gradient of the weight and the bias. */
  public void addParameterGradients(Matrix in, Matrix outGradient) {
    dense.addLayerGradients(List.of(describeGradient(in, outGradient)));
  }

  /**
   * Adds to both gradients, and replaces {@code in}, the output of {@code inputActivation}, with
   * the gradient of its input.
   */
  public void backward(Matrix in, Activation inputActivation, Matrix outGradient) {
    addParameterGradients(in, outGradient);
    replaceWithGradient(in, inputActivation, outGradient);
  }

  /** The second half of {@link #backward}. */
  public void replaceWithGradient(Matrix in, Activation inputActivation, Matrix outGradient) {
    if (inputActivation == IDENTITY) {
      computeInputGradient(outGradient, in);
    } else {
      dense.multiplyBySlope(outGradient, backwardOperand, inputActivation, in);
    }
  }

  public void computeInputGradient(Matrix outGradient, Matrix inGradient) {
    dense.multiply(outGradient, backwardOperand, null, IDENTITY, inGradient);
  }

  public void addInputGradient(Matrix outGradient, Matrix inGradient) {
    dense.multiply(outGradient, backwardOperand, inGradient, IDENTITY, inGradient);
  }
}
