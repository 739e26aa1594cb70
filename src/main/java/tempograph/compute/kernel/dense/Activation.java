package tempograph.compute.kernel.dense;

/** A function applied to each value of a product. Its derivative is a function of its output. */
public enum Activation {
  IDENTITY,
  ELU,
  RELU
}
