package tempograph.compute.kernel.dense;

/** The right operand of a matrix product, which a backend may repack. */
public interface GemmOperand {
  Matrix matrix();

  /** Whether products use the transpose of {@link #matrix}. */
  boolean transposed();

  /** A kernel to call after {@link #matrix} changes, and before the first product. */
  void refresh();
}
