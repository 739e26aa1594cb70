package tempograph.compute;

/** How a GPU multiplies matrices. Everything else, and all work on a CPU, is in full precision. */
public enum Precision {
  /** On tensor cores, with each factor rounded to 10 bits of mantissa. */
  TF32,
  /** In single precision throughout. */
  FP32
}
