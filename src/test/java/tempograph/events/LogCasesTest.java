package tempograph.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static tempograph.events.ReadOptions.DEFAULT;
import static tempograph.events.ReadOptions.NO_COLUMN;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tempograph.events.data.PreprocessedLog;
import tempograph.events.distributed.ShardedLog;
import tempograph.io.DateOrder;
import tempograph.io.InputException;
import tempograph.io.TimestampColumn;

/** Logs with unusual times or columns, which one machine and a cluster must read alike. */
class LogCasesTest {
  private static final Path DIRECTORY = Path.of("src/test/resources/logs");
  private static final FakeCluster CLUSTER = new FakeCluster(3, 25);
  private static final ReadOptions TWO_COLUMNS = DEFAULT.withTime("Date", "Time");

  static Stream<Arguments> listReadableCases() {
    String sixDays = "60 of [E1, E2], 0 skipped, %1$s-03-04 00:00:05 to %1$s-03-09 20:12:35";
    String rest = "1500 of [a, b, c], 1 skipped, 2024-03-01 00:33:39 to 2024-03-30";
    return Stream.of(
        Arguments.of(
            "syslog-cron",
            DEFAULT.withYear(2023),
            "40 of [backup, cron], 0 skipped, 2023-03-04 00:05:01 to 2023-03-08 18:17:01"),
        Arguments.of(
            "syslog-cron",
            DEFAULT.withYear(2023).withTimeFormat("MMM dd HH:mm:ss").withFrom("2023-03-08"),
            "8 of [backup, cron], 32 skipped, 2023-03-08 00:05:01 to 2023-03-08 18:17:01"),
        Arguments.of("yy-mm-dd", DEFAULT.withDateOrder(DateOrder.YMD), sixDays.formatted(2017)),
        Arguments.of(
            "yy-mm-dd", TWO_COLUMNS.withTimeFormat("yy/MM/dd HH:mm:ss"), sixDays.formatted(2017)),
        Arguments.of(
            "yymmdd-hhmmss", TWO_COLUMNS.withTimeFormat("yyMMdd HHmmss"), sixDays.formatted(2008)),
        Arguments.of(
            "yymmdd-hhmmss", DEFAULT.withTimeFormat("yyMMdd HHmmss"), sixDays.formatted(2008)),
        Arguments.of(
            "ctime", DEFAULT.withTimeFormat("EEE MMM dd HH:mm:ss yyyy"), sixDays.formatted(2024)),
        Arguments.of(
            "dotted-clock",
            DEFAULT.withTimeFormat("yyyy-MM-dd-HH.mm.ss.SSSSSS"),
            sixDays.formatted(2024) + ".074"),
        Arguments.of("outlier-1970", DEFAULT.withFrom("2024"), rest),
        Arguments.of(
            "counts", DEFAULT, "1582 of [a, b], 0 skipped, 2024-01-01 00:00:00 to 2024-01-30"),
        Arguments.of("counts", DEFAULT.withCount(NO_COLUMN), "60 of [a, b], 0 skipped"),
        Arguments.of(
            "row-counter", DEFAULT.withSequence(NO_COLUMN), "991 of [api, cache, disk], 0 skipped"),
        Arguments.of("times-only", DEFAULT, "60 of [event], 0 skipped, 1709510405 to 1710015155"),
        Arguments.of("office-hours", DEFAULT.withType(NO_COLUMN), "991 of [event], 0 skipped"));
  }

  @ParameterizedTest(name = "{index} {0}")
  @MethodSource("listReadableCases")
  void readsCase(String name, ReadOptions options, String expectedStart) throws IOException {
    EventLog log = readLocally(name, options);
    TimestampColumn times = log.columns.times();
    DoubleSummaryStatistics range = Arrays.stream(times.values()).summaryStatistics();
    var ends =
        TimestampColumn.ofLocalTimes(times.kind(), new double[] {range.getMin(), range.getMax()});
    assertThat(
            "%d of %s, %d skipped, %s to %s"
                .formatted(
                    log.events(),
                    log.types(),
                    log.skippedRows(),
                    ends.formatTime(0),
                    ends.formatTime(1)))
        .startsWith(expectedStart);

    WindowOptions windows = WindowOptions.DEFAULT.withWindow("6h");
    PreprocessedLog local = PreprocessedLog.fit(log.columns, windows, 0, _ -> {});
    try (ClusterLog clusterLog = readOnCluster(name, options);
        ShardedLog sharded =
            ShardedLog.fit(clusterLog.columns, windows, 0, CLUSTER.count(), 10_000, _ -> {})) {
      assertThat(clusterLog.skippedRows()).isEqualTo(log.skippedRows());
      assertThat(clusterLog.columns.origin().options()).isEqualTo(log.columns.origin().options());
      assertThat(sharded.config()).isEqualTo(local.config());
      assertThat(sharded.fingerprint()).isEqualTo(local.fingerprint());
    }
  }

  static Stream<Arguments> listRefusedCases() {
    return Stream.of(
        Arguments.of("syslog-cron", DEFAULT, List.of("without a year", "`year`")),
        Arguments.of("yy-mm-dd", DEFAULT, List.of("'17/03/04'", "`dateOrder` ymd")),
        Arguments.of("yymmdd-hhmmss", DEFAULT, List.of("`time` Date,Time", "`timeFormat`")),
        Arguments.of("yymmdd-hhmmss", TWO_COLUMNS, List.of("'080304'", "`timeFormat`")),
        Arguments.of("ctime", DEFAULT, List.of("line 2", "`timeFormat`")),
        Arguments.of("dotted-clock", DEFAULT, List.of("line 2", "`timeFormat`")),
        Arguments.of("outlier-1970", DEFAULT, List.of("1970-01-01 00:00:00", "`from` 2024-02-29")),
        Arguments.of("row-counter", DEFAULT, List.of("row counter", "`sequence` none")),
        Arguments.of(
            "counts", DEFAULT.withFrom("2025"), List.of("no events between `from` and `to`")));
  }

  @ParameterizedTest(name = "{index} {0}")
  @MethodSource("listRefusedCases")
  void refusesCaseAndNamesOption(String name, ReadOptions options, List<String> fragments) {
    String[] expected = fragments.toArray(String[]::new);
    assertThatThrownBy(() -> readLocally(name, options))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll(expected);
    assertThatThrownBy(() -> readOnCluster(name, options))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll(expected);
  }

  private static EventLog readLocally(String name, ReadOptions options) {
    return EventLog.read(DIRECTORY.resolve(name + ".csv"), options, _ -> {});
  }

  private static ClusterLog readOnCluster(String name, ReadOptions options) throws IOException {
    List<String> texts = List.of(Files.readString(DIRECTORY.resolve(name + ".csv")));
    return ClusterLog.read(
        CLUSTER, name, columns -> CLUSTER.open(texts, columns), options, _ -> {});
  }
}
