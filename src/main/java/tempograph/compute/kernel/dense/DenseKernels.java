package tempograph.compute.kernel.dense;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Products and sums of matrices. Any matrix may be a strided view, or empty.
 *
 * <p>In a <em>broadcast</em> matrix, row {@code r % rows} corresponds to row {@code r} of the other
 * operand. One row is a bias, a row per type is an embedding table, and the output itself
 * accumulates.
 */
public interface DenseKernels {
  /** {@code out = activation(left * right + addend)}. The addend is broadcast. */
  void multiply(
      Matrix left, GemmOperand right, @Nullable Matrix addend, Activation activation, Matrix out);

  /**
   * Backpropagates through a product and the activation before it. On entry, {@code values} holds
   * that activation's output; on return, {@code (left * right) * derivative}, elementwise.
   */
  void multiplyBySlope(Matrix left, GemmOperand right, Activation activation, Matrix values);

  /** {@code out += transpose(left) * right}, where both have the same, often many, rows. */
  void addTransposedProduct(Matrix left, Matrix right, Matrix out);

  /** Adds each row of {@code source} to its row of {@code sums}, which is broadcast. */
  void addRows(Matrix source, Matrix sums);

  /**
   * {@code out = source}, which is broadcast. It may belong to another replica of the same device.
   */
  void copy(Matrix source, Matrix out);

  void clear(Matrix out);

  /** Adds to the gradients of up to three layers, no two of which share one. */
  default void addLayerGradients(List<LayerGradient> layers) {
    layers.forEach(layer -> layer.addSeparately(this));
  }

  /** {@link NodeNetwork#applyByLayer} defines the result. */
  default void applyNodeNetwork(NodeNetwork network, NodeNetwork.Buffers buffers) {
    network.applyByLayer(buffers);
  }

  /** {@link NodeNetwork#applyBackwardByLayer} defines the result. */
  default void applyNodeNetworkBackward(NodeNetwork network, NodeNetwork.Buffers buffers) {
    network.applyBackwardByLayer(buffers);
  }

  /**
   * Runs {@code calls}, which make many calls of this interface and no others, on matrices as small
   * as weights. A backend may run the independent ones together.
   */
  default void runBatched(Runnable calls) {
    calls.run();
  }
}
