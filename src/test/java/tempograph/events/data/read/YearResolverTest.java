package tempograph.events.data.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static tempograph.events.ReadOptions.DEFAULT;

import java.nio.file.Path;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tempograph.events.ReadOptions;
import tempograph.events.data.LogFixture;

class YearResolverTest {
  private static final DateTimeFormatter SYSLOG =
      DateTimeFormatter.ofPattern("MMM ppd '12:00:00'", Locale.US);

  private LogFixture fixture;

  @BeforeEach
  void setUp(@TempDir Path directory) {
    fixture = new LogFixture(directory);
  }

  private static List<LocalDate> listDates(String first, int dayCount) {
    LocalDate start = LocalDate.parse(first);
    return start.datesUntil(start.plusDays(dayCount)).toList();
  }

  private void assertReadsBack(List<LocalDate> dates, ReadOptions options) {
    EventTable log =
        fixture.readTable(options, "time", dates.stream().map(SYSLOG::format).toList());
    assertThat(log.times().values())
        .as("%d days from %s", dates.size(), dates.getFirst())
        .containsExactly(
            dates.stream()
                .mapToDouble(date -> 86_400 * ((double) date.toEpochDay() + 0.5))
                .toArray());
    assertThat(log.origin().options().referenceDate()).isEqualTo(Collections.max(dates));
  }

  @Test
  void restoresYearsOfSortedLogsAndOfShorterUnsortedOnes() {
    var random = new Random(1);
    for (int trial = 0; trial < 60; trial++) {
      // Half of the logs start shortly before New Year.
      LocalDate start =
          LocalDate.of(2023, 12, 31).minusDays(random.nextInt(trial % 2 == 0 ? 20 : 900));
      ReadOptions options = DEFAULT.withYear(start.getYear());
      List<LocalDate> sorted = listDates(start.toString(), random.nextInt(1, 1000));
      assertReadsBack(sorted, options);
      assertReadsBack(sorted.reversed(), options);

      var rotated = new ArrayList<>(listDates(start.toString(), random.nextInt(2, 80)));
      Collections.rotate(rotated, random.nextInt(rotated.size()));
      assertReadsBack(rotated, options);

      var shuffled = new ArrayList<>(listDates(start.toString(), random.nextInt(20, 320)));
      Collections.shuffle(shuffled, random);
      assertReadsBack(shuffled, options);
    }
  }

  @Test
  void keepsConcatenatedLogsOfTheSameMonthsInOneYear() {
    List<LocalDate> dates = listDates("2023-01-01", 300);
    assertReadsBack(
        Collections.nCopies(2, dates).stream().flatMap(List::stream).toList(),
        DEFAULT.withYear(2023));
    assertReadsBack(List.of(dates.get(9), dates.get(240)), DEFAULT.withYear(2023));
  }

  @Test
  void refusesWholeYearsUnlessSortedByTime() {
    var rows = new ArrayList<String>();
    for (String device : List.of("r1", "r2")) {
      listDates("2023-01-01", 365).forEach(date -> rows.add(SYSLOG.format(date) + "," + device));
    }
    ReadOptions options = DEFAULT.withYear(2023);
    assertThatThrownBy(() -> fixture.readTable(options, "time,sequence", rows))
        .hasMessageContaining("sort the rows by time");
    Collections.shuffle(rows, new Random(1));
    assertThatThrownBy(() -> fixture.readTable(options, "time,sequence", rows))
        .hasMessageContaining("sort the rows by time");
  }

  @Test
  void refusesLeapDayInCommonYear() {
    assertThatThrownBy(() -> assertReadsBack(listDates("2024-02-27", 5), DEFAULT.withYear(2023)))
        .hasMessageContaining("line 4: 2023 has no 29 February");
  }

  @ParameterizedTest
  @CsvSource({
    "2023-01-20, 330",
    "2023-10-01, 5",
    "2023-12-29, 9",
    "2024-01-03, 1",
    "2024-02-27, 150"
  })
  void placesLogNearReferenceDate(String first, int dayCount) {
    assertReadsBack(
        listDates(first, dayCount), DEFAULT.withReferenceDate(LocalDate.of(2023, 12, 15)));
    assertThat(fixture.notices)
        .singleElement()
        .asString()
        .contains(first.substring(0, 4), "`year`");
  }
}
