package tempograph.compute.tornado;

import static uk.ac.manchester.tornado.api.types.vectors.Float8.add;
import static uk.ac.manchester.tornado.api.types.vectors.Float8.div;
import static uk.ac.manchester.tornado.api.types.vectors.Float8.mult;
import static uk.ac.manchester.tornado.api.types.vectors.Float8.sub;

import uk.ac.manchester.tornado.api.math.TornadoMath;
import uk.ac.manchester.tornado.api.types.vectors.Float8;

/**
 * On the device: functions that {@link Float8} lacks. CPU drivers do not vectorize scalar kernels.
 */
final class Float8Math {
  static final int WIDTH_BITS = 3;
  static final int WIDTH = 1 << WIDTH_BITS;

  /** Scales any non-negligible positive value above 1. */
  private static final float SIGN_SCALE = 1e30f;

  private Float8Math() {}

  /** On the host: {@code count}, rounded up to whole vectors. */
  static int padToWidth(int count) {
    return Math.ceilDiv(count, WIDTH) * WIDTH;
  }

  static Float8 broadcast(float value) {
    return new Float8(value, value, value, value, value, value, value, value);
  }

  static Float8 scale(float factor, Float8 values) {
    return mult(broadcast(factor), values);
  }

  /** {@code 1 - values}. */
  static Float8 complement(Float8 values) {
    return sub(broadcast(1), values);
  }

  static Float8 clampAbove(Float8 values, float limit) {
    return new Float8(
        Math.min(values.getS0(), limit),
        Math.min(values.getS1(), limit),
        Math.min(values.getS2(), limit),
        Math.min(values.getS3(), limit),
        Math.min(values.getS4(), limit),
        Math.min(values.getS5(), limit),
        Math.min(values.getS6(), limit),
        Math.min(values.getS7(), limit));
  }

  static Float8 positivePart(Float8 values) {
    return sub(values, clampAbove(values, 0));
  }

  /** 1 where a value is positive, and 0 where it is zero. None may be negative. */
  static Float8 sign(Float8 values) {
    return clampAbove(scale(SIGN_SCALE, values), 1);
  }

  static Float8 exp(Float8 values) {
    return new Float8(
        TornadoMath.exp(values.getS0()),
        TornadoMath.exp(values.getS1()),
        TornadoMath.exp(values.getS2()),
        TornadoMath.exp(values.getS3()),
        TornadoMath.exp(values.getS4()),
        TornadoMath.exp(values.getS5()),
        TornadoMath.exp(values.getS6()),
        TornadoMath.exp(values.getS7()));
  }

  static Float8 elu(Float8 inputs) {
    return add(positivePart(inputs), sub(eluSlope(inputs), broadcast(1)));
  }

  static Float8 eluSlope(Float8 inputs) {
    return exp(clampAbove(inputs, 0));
  }

  static Float8 sigmoid(Float8 inputs) {
    return div(broadcast(1), add(broadcast(1), exp(scale(-1, inputs))));
  }

  static Float8 tanh(Float8 inputs) {
    return sub(scale(2, sigmoid(scale(2, inputs))), broadcast(1));
  }

  static float sum(Float8 values) {
    float low = (values.getS0() + values.getS1()) + (values.getS2() + values.getS3());
    return low + ((values.getS4() + values.getS5()) + (values.getS6() + values.getS7()));
  }

  static float reduceMax(Float8 values) {
    return Math.max(
        Math.max(
            Math.max(values.getS0(), values.getS1()), Math.max(values.getS2(), values.getS3())),
        Math.max(
            Math.max(values.getS4(), values.getS5()), Math.max(values.getS6(), values.getS7())));
  }
}
