package tempograph.math;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class ArrayMathTest {
  @Test
  void quantileInterpolatesSortedValuesWithTies() {
    var random = new SplittableRandom(0);
    for (int length = 1; length < 200; length++) {
      double[] values = random.ints(length, 0, 1 + random.nextInt(100)).asDoubleStream().toArray();
      double[] sorted = Arrays.stream(values).sorted().toArray();
      for (double probability : new double[] {0, 0.5, 1, random.nextDouble()}) {
        double position = probability * (length - 1);
        double lower = sorted[(int) position], upper = sorted[(int) Math.ceil(position)];
        assertThat(ArrayMath.computeQuantile(values, probability))
            .isEqualTo(lower + position % 1 * (upper - lower));
      }
    }
  }
}
