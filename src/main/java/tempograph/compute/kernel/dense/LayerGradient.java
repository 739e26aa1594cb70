package tempograph.compute.kernel.dense;

import org.jspecify.annotations.Nullable;

/**
 * The sums over rows that give a linear layer's gradients: {@code weightGradient +=
 * transpose(outGradient) * in}, and each row of {@code outGradient} added to {@code biasGradient},
 * which is broadcast.
 */
public record LayerGradient(
    Matrix in, Matrix outGradient, Matrix weightGradient, @Nullable Matrix biasGradient) {
  /** For a bias without a weight matrix. */
  public static LayerGradient ofBias(Matrix outGradient, Matrix biasGradient) {
    Matrix noWeights = new Matrix(biasGradient.buffer(), 0, outGradient.columns(), 0, 0);
    return new LayerGradient(outGradient.columns(0, 0), outGradient, noWeights, biasGradient);
  }

  /** The definition, in two simple kernels. */
  public void addSeparately(DenseKernels dense) {
    if (in.columns() > 0) {
      dense.addTransposedProduct(outGradient, in, weightGradient);
    }
    if (biasGradient != null) {
      dense.addRows(outGradient, biasGradient);
    }
  }
}
