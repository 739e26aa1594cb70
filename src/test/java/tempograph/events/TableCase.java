package tempograph.events;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import tempograph.io.InputException;

/**
 * A synthetic table, and what one machine and a cluster must both read from it.
 *
 * @param expected the result of {@link #summarize}, or a part of the error message
 */
public record TableCase(String name, ReadOptions options, String expected) {
  public static final Path DIRECTORY = Path.of("src/test/resources/tables");

  private static final ReadOptions LISTS =
      ReadOptions.DEFAULT.withTime("timestamps").withType("labels");

  public static final List<TableCase> ALL =
      List.of(
          new TableCase("delta", "delta is a Delta table"),
          new TableCase("two", "b.parquet lacks the column 'type', which a.parquet has"),
          new TableCase("parts", "3000 events of [7, 007, 010], 0 skipped"),
          new TableCase("bin.parquet", "3000 events of [fire, flood, theft], 0 skipped"),
          new TableCase("nan.parquet", "1996 events of [1, 2], 1004 skipped"),
          new TableCase("ns.parquet", "3000 events of [a, b, c], 0 skipped"),
          new TableCase("nested-parts", "991 events of [api, cache, disk], 0 skipped"),
          new TableCase("mixed-extensions", "991 events of [api, cache, disk], 0 skipped"),
          new TableCase("brotli.parquet", "3000 events of [a, b, c], 0 skipped"),
          new TableCase("durations.parquet", "3000 events of [a, b, c], 0 skipped"),
          new TableCase(
              "lists.parquet", LISTS.withSequence("id"), "120 events of [0, 1], 0 skipped"),
          new TableCase("lists.parquet", LISTS, "120 events of [0, 1], 0 skipped"),
          new TableCase(
              "nested.jsonl",
              ReadOptions.DEFAULT.withType("event.action"),
              "60 events of [E1, E2], 0 skipped"));

  private TableCase(String name, String expected) {
    this(name, ReadOptions.DEFAULT, expected);
  }

  public static String summarize(long eventCount, List<String> types, long skippedRowCount) {
    return "%d events of %s, %d skipped".formatted(eventCount, types, skippedRowCount);
  }

  /** {@code reader} reads this case, and returns the result of {@link #summarize}. */
  public void verify(Supplier<String> reader) {
    try {
      assertThat(reader.get()).as(name).isEqualTo(expected);
    } catch (InputException e) {
      assertThat(e).as(name).hasMessageContaining(expected);
    }
  }
}
