package tempograph.math;

/** Arithmetic on logarithms. */
public final class LogSpaceMath {
  /** A term this far below another is lost in their sum. */
  private static final double NEGLIGIBLE_LOG_RATIO = 37;

  /** Keeps a probability above zero, so that its logarithm is finite. */
  private static final double MIN_EXPONENT = -700;

  private LogSpaceMath() {}

  /** The logarithm of the sum. */
  public static double logAddExp(double left, double right) {
    double larger = Math.max(left, right);
    double gap = Math.abs(left - right);
    return gap < NEGLIGIBLE_LOG_RATIO ? larger + Math.log1p(Math.exp(-gap)) : larger;
  }

  public static double computeSigmoid(double logit) {
    return 1 / (1 + Math.exp(-logit));
  }

  public static double[] softmax(float[] logits, int offset, int count) {
    double largest = logits[offset + findMaxIndex(logits, offset, count)];
    double[] probabilities = new double[count];
    for (int i = 0; i < count; i++) {
      probabilities[i] = Math.max(logits[offset + i] - largest, MIN_EXPONENT);
    }
    ArrayMath.applySoftmax(probabilities);
    return probabilities;
  }

  /** The index of the largest logit, counted from {@code offset}. */
  public static int findMaxIndex(float[] logits, int offset, int count) {
    int maxIndex = 0;
    for (int i = 1; i < count; i++) {
      maxIndex = logits[offset + i] > logits[offset + maxIndex] ? i : maxIndex;
    }
    return maxIndex;
  }
}
