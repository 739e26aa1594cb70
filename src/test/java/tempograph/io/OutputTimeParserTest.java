package tempograph.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.math.BigDecimal;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tempograph.io.TimestampColumn.Kind;

class OutputTimeParserTest {
  /** The magnitudes reach years above 9999, and before the year 0. */
  @ParameterizedTest
  @EnumSource(Kind.class)
  void invertsFormatTime(Kind kind) {
    var random = new SplittableRandom(1);
    var parser = new OutputTimeParser();
    for (int trial = 0; trial < 2000; trial++) {
      long bound = (long) Math.pow(10, random.nextInt(1, 16));
      BigDecimal time = BigDecimal.valueOf(random.nextLong(-bound, bound), 3);
      String text = kind.formatTime(time);
      assertThat(parser.parseTime(text)).as(text).isCloseTo(time.doubleValue(), within(2e-4));
      assertThat(parser.getKind()).as(text).isEqualTo(kind);
    }
    assertThat(parser.hasOffsets()).isFalse();
  }

  @Test
  void convertsOffsetsToUtcAndBlanksToNaN() {
    var parser = new OutputTimeParser();
    assertThat(parser.parseTime("")).isNaN();
    assertThat(parser.getKind()).isNull();
    assertThat(parser.parseTime("1970-01-02 05:30:01+05:30")).isEqualTo(86_401);
    assertThat(parser.hasOffsets()).isTrue();
  }
}
