package tempograph.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TextUtilsTest {
  private final Random random = new Random(1);

  /** Of any magnitude, and often with few digits, so that some are rounding ties. */
  static BigDecimal generateNumber(Random random) {
    return BigDecimal.valueOf(
        random.nextLong() >> random.nextInt(64),
        random.nextBoolean() ? random.nextInt(-5, 30) : random.nextInt(-280, 340));
  }

  @Test
  void formattingMatchesBigDecimal() {
    for (int trial = 0; trial < 30_000; trial++) {
      double value = generateNumber(random).doubleValue();
      value = trial % 3 == 0 ? Math.nextDown(value) : value;
      int digitCount = 1 + random.nextInt(16);

      assertThat(TextUtils.formatPlain(value, digitCount))
          .isEqualTo(
              new BigDecimal(value, new MathContext(digitCount))
                  .stripTrailingZeros()
                  .toPlainString());
    }
  }
}
