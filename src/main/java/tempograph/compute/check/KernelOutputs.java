package tempograph.compute.check;

import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One backend's named outputs of a case, and any writes outside them. */
record KernelOutputs(Map<String, float[]> outputs, List<String> invalidWrites) {
  /** The error is that of the worst output. */
  CaseResult compareWith(KernelOutputs expected, String name, double tolerance) {
    if (!invalidWrites.isEmpty()) {
      return new CaseResult(name, Double.POSITIVE_INFINITY, false, invalidWrites.getFirst());
    }
    double worstError = 0;
    String detail = "";
    for (Map.Entry<String, float[]> output : expected.outputs.entrySet()) {
      float[] expectedValues = output.getValue();
      float[] actual = Objects.requireNonNull(outputs.get(output.getKey()));
      double maxMagnitude = 0;
      for (float value : expectedValues) {
        maxMagnitude = Math.max(maxMagnitude, Math.abs(value));
      }
      for (int i = 0; i < expectedValues.length; i++) {
        double error = computeRelativeError(actual[i], expectedValues[i], maxMagnitude);
        if (error > worstError) {
          worstError = error;
          detail = output.getKey() + "[" + i + "] is " + actual[i] + ", not " + expectedValues[i];
        }
      }
    }
    return new CaseResult(name, worstError, worstError <= tolerance, detail);
  }

  /** Infinite if either value is not finite, or if they differ where all should be zero. */
  static double computeRelativeError(double actual, double expected, double maxMagnitude) {
    double difference = Math.abs(actual - expected);
    if (!Double.isFinite(difference)) {
      return Double.POSITIVE_INFINITY;
    }
    return difference == 0 ? 0 : difference / maxMagnitude;
  }
}
