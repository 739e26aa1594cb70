package tempograph.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalTimeConverterTest {
  @ParameterizedTest
  @ValueSource(strings = {"America/New_York", "Europe/Berlin", "Australia/Lord_Howe", "+05:45"})
  void isMonotonicAndMatchesLocalTimeOutsideOverlap(String name) {
    ZoneId zone = ZoneId.of(name);
    var converter = new LocalTimeConverter(zone);
    long start = Instant.parse("2021-01-01T00:00:00Z").getEpochSecond();
    double previous = 0;
    for (long second = start; second < start + 365 * 86_400; second += 600) {
      double localSeconds = converter.toLocalSeconds((double) second);
      var local = LocalDateTime.ofInstant(Instant.ofEpochSecond(second), zone);
      double expected = (double) local.toEpochSecond(ZoneOffset.UTC);
      boolean repeated = zone.getRules().getValidOffsets(local).size() > 1;
      assertThat(localSeconds).isGreaterThan(previous);
      assertThat(Math.abs(localSeconds - expected)).isLessThanOrEqualTo(repeated ? 1800 : 0);
      previous = localSeconds;
    }
  }
}
