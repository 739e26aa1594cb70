package tempograph.events.data;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.ReadOptions;
import tempograph.events.WindowOptions;
import tempograph.events.data.read.EventTable;
import tempograph.events.data.read.LogReader;
import tempograph.events.data.read.NumericDateDetector;

/** Reads and preprocesses small logs for tests, and records the notices. */
public final class LogFixture {
  public static final WindowOptions EXACT = WindowOptions.DEFAULT.withResolution("0");

  public final List<String> notices = new ArrayList<>();
  private final Path file;

  public LogFixture(Path directory) {
    file = directory.resolve("log.csv");
  }

  public EventTable readTable(ReadOptions options, String header, List<String> rows) {
    try {
      Files.writeString(file, header + "\n" + String.join("\n", rows));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return LogReader.read(file, options, null, notices::add);
  }

  /** Partitions a log into windows, without linking them. */
  public PreprocessedLog preprocess(WindowOptions options, String header, List<String> rows) {
    EventTable table =
        NumericDateDetector.convertDates(
            readTable(ReadOptions.DEFAULT, header, rows),
            WindowSpec.fromOptions(options),
            notices::add);
    return PreprocessedLog.fitTimes(table, options, 0, notices::add);
  }

  public PreprocessedLog preprocessAndLink(
      WindowOptions options, String header, List<String> rows) {
    return PreprocessedLog.fit(
        readTable(ReadOptions.DEFAULT, header, rows), options, 0, notices::add);
  }

  /** A log of one type with these times. */
  public PreprocessedLog preprocess(WindowOptions options, Object... times) {
    return preprocess(options, "time,type", Arrays.stream(times).map(time -> time + ",a").toList());
  }

  public static List<String> formatSequences(PreprocessedLog log) {
    return formatSequences(log.windows().all());
  }

  /** Formats each sequence as "times until end", followed by its weight unless that is 1. */
  public static List<String> formatSequences(List<EventSequence> sequences) {
    return sequences.stream()
        .map(sequence ->
            Arrays.toString(Arrays.stream(sequence.times()).map(LogFixture::roundTime).toArray())
                + " until "
                + roundTime(sequence.end())
                + (sequence.weight() == 1 ? "" : " x" + (long) sequence.weight()))
        .toList();
  }

  private static double roundTime(double time) {
    return Math.rint(time * 1e6) / 1e6;
  }
}
