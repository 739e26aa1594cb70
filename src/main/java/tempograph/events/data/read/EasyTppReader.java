package tempograph.events.data.read;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.events.Limits;
import tempograph.events.ReadOptions;
import tempograph.io.InputException;
import tempograph.io.TextUtils;
import tempograph.io.TimestampColumn;
import tempograph.io.table.JsonTable;
import tempograph.io.table.TableReader;

/** Reads EasyTPP's JSON, in which each object is a sequence with parallel arrays. */
final class EasyTppReader {
  private static final String TYPES = "type_event";
  private static final String TIMES = "time_since_start";
  private static final String INTER_EVENT_TIMES = "time_since_last_event";
  private static final String TYPE_COUNT = "dim_process";
  private static final String SEQUENCE_INDEX = "seq_idx";

  /** The two kinds of times agree if they differ by less than this fraction, as floats may. */
  private static final double RELATIVE_TOLERANCE = 1e-6;

  private final ReadOptions options;
  private final DoubleStream.Builder times = DoubleStream.builder();
  private final CategoricalColumnBuilder types = new CategoricalColumnBuilder(true);
  private final IntStream.Builder sequences = IntStream.builder();
  private final List<String> sequenceNames = new ArrayList<>();
  private long eventCount;
  private long inconsistentSequenceCount;

  EasyTppReader(ReadOptions options) {
    if (!options.time().isEmpty()
        || !options.marks().isEmpty()
        || Stream.of(
                options.type(),
                options.sequence(),
                options.count(),
                options.timeFormat(),
                options.from(),
                options.to())
            .anyMatch(Objects::nonNull)) {
      throw new InputException(
          "EasyTPP files take no `time`, `type`, `sequence`, `marks`, `count`, `timeFormat`, `from`"
              + " or `to`");
    }
    this.options = options;
  }

  static boolean isEasyTppTable(TableReader table) {
    return table.findColumn(TYPES) != TableReader.ABSENT
        && (table.findColumn(TIMES) != TableReader.ABSENT
            || table.findColumn(INTER_EVENT_TIMES) != TableReader.ABSENT);
  }

  /** Whether {@code path} is a directory with EasyTPP's {@code train} file. */
  static boolean isSplitDirectory(Path path) {
    return Files.isDirectory(path) && !listSplitFiles(path, "train").isEmpty();
  }

  /** A cluster supports neither EasyTPP's scoring rule nor its predefined split. */
  static void rejectOnCluster(TableReader table, ReadOptions options) {
    if (options.time().isEmpty() && isEasyTppTable(table)) {
      throw new InputException(
          "%s is in EasyTPP's format; train on one machine, or read it as a plain log with `time` %s and `type` %s"
              .formatted(table.file(), TIMES, TYPES));
    }
  }

  static EventTable readDirectory(Path directory, ReadOptions options, Consumer<String> notices) {
    List<Path> files =
        List.of(
            findSplitFile(directory, "train", "train"),
            findSplitFile(directory, "dev", "dev|val|valid|validation"),
            findSplitFile(directory, "test", "test"));
    var reader = new EasyTppReader(options);
    var ends = new ArrayList<Integer>();
    for (Path file : files) {
      try (TableReader table = TableReader.open(file, List.of())) {
        // The scored sequences keep their plain indices.
        reader.addTable(table, ends.size() < 2);
      }
      ends.add(reader.sequenceNames.size());
    }
    var split = new EventTable.PredefinedSplit(ends.get(0), ends.get(1));
    return reader.finish(directory.toString(), files, split, notices);
  }

  private static Path findSplitFile(Path directory, String name, String stems) {
    List<Path> found = listSplitFiles(directory, stems);
    if (found.size() != 1) {
      throw new InputException(
          "%s has %s %s.json; name a file, or a directory with EasyTPP's train, dev and test files"
              .formatted(directory, found.isEmpty() ? "no" : "more than one", name));
    }
    return found.getFirst();
  }

  private static List<Path> listSplitFiles(Path directory, String stems) {
    Pattern pattern = Pattern.compile("(?i)(" + stems + ")\\.jsonl?(\\.gz)?");
    try (Stream<Path> entries = Files.list(directory)) {
      return entries
          .filter(file -> pattern.matcher(file.getFileName().toString()).matches())
          .toList();
    } catch (IOException e) {
      throw InputException.unreadable(directory, e);
    }
  }

  /**
   * Adds the sequences of a file, which are named by their {@code seq_idx} or else their index.
   *
   * @param prefixNames whether names start with that of the file, as in {@code train/12}
   */
  void addTable(TableReader table, boolean prefixNames) {
    if (!(table instanceof JsonTable json) || !isEasyTppTable(json)) {
      throw new InputException(
          "%s is not EasyTPP's JSON, which has '%s' and '%s'"
              .formatted(table.file(), TIMES, TYPES));
    }
    String stem =
        String.valueOf(table.file().getFileName()).replaceFirst("(?i)\\.jsonl?(\\.gz)?$", "");
    readSequences(json, prefixNames ? stem + "/" : "");
  }

  private void readSequences(JsonTable table, String namePrefix) {
    int typeColumn = table.findColumn(TYPES);
    int typeCountColumn = table.findColumn(TYPE_COUNT);
    int indexColumn = table.findColumn(SEQUENCE_INDEX);
    int timeColumn = table.findColumn(TIMES);
    int interEventColumn = table.findColumn(INTER_EVENT_TIMES);
    for (int index = 0; table.next(); index++) {
      double[] rowTypes = requireNumbers(table, typeColumn);
      double[] rowTimes = readTimes(table, timeColumn, interEventColumn, rowTypes.length);
      if (typeCountColumn != TableReader.ABSENT) {
        declareTypes(table.cell(typeCountColumn));
      }
      for (int event = 0; event < rowTimes.length; event++) {
        if (rowTypes[event] != (int) rowTypes[event]) {
          throw table.error("the type " + rowTypes[event] + " is not a whole number");
        }
        times.add(rowTimes[event]);
        types.add(Integer.toString((int) rowTypes[event]));
        sequences.add(sequenceNames.size());
      }
      eventCount += rowTimes.length;
      Limits.checkMemory(
          table.file().toString(), EventTable.estimateBytes(eventCount, 0, sequenceNames.size()));
      String indexCell = indexColumn == TableReader.ABSENT ? "" : table.cell(indexColumn);
      sequenceNames.add(namePrefix + (indexCell.isEmpty() ? Integer.toString(index) : indexCell));
    }
  }

  /** EasyTPP's likelihood uses the inter-event times, so they take precedence in a conflict. */
  private double[] readTimes(JsonTable table, int timeColumn, int interEventColumn, int count) {
    if (interEventColumn == TableReader.ABSENT) {
      return requireTimes(table, timeColumn, count);
    }
    double[] waits = requireTimes(table, interEventColumn, count);
    double[] stated =
        timeColumn == TableReader.ABSENT ? waits : requireTimes(table, timeColumn, count);
    double[] accumulated = stated.clone();
    boolean consistent = timeColumn != TableReader.ABSENT;
    for (int event = 1; event < count; event++) {
      if (waits[event] < 0) {
        throw table.error(
            "'%s' of sequence %d is negative"
                .formatted(INTER_EVENT_TIMES, sequenceNames.size() + 1));
      }
      accumulated[event] = accumulated[event - 1] + waits[event];
      double tolerance =
          RELATIVE_TOLERANCE * Math.max(Math.abs(stated[event] - stated[0]), waits[event])
              + 2 * Math.ulp(stated[event]);
      consistent &= Math.abs(stated[event] - stated[event - 1] - waits[event]) <= tolerance;
    }
    inconsistentSequenceCount += consistent || timeColumn == TableReader.ABSENT ? 0 : 1;
    return consistent ? stated : accumulated;
  }

  private double[] requireTimes(JsonTable table, int column, int typeCount) {
    double[] values = requireNumbers(table, column);
    if (values.length != typeCount) {
      throw table.error(
          "sequence %d has %d times but %d types"
              .formatted(sequenceNames.size() + 1, values.length, typeCount));
    }
    return values;
  }

  private void declareTypes(String count) {
    int declared = count.matches("\\d{1,5}") ? Integer.parseInt(count) : 0;
    if (declared > types.getSpellingCount() && declared <= Limits.TYPES) {
      IntStream.range(0, declared).forEach(type -> types.declareName(Integer.toString(type)));
    }
  }

  private double[] requireNumbers(JsonTable table, int column) {
    return table
        .getNumbers(column)
        .filter(values -> Arrays.stream(values).allMatch(Double::isFinite))
        .orElseThrow(() ->
            table.error(
                "'%s' of sequence %d should be a list of numbers"
                    .formatted(table.columns().get(column), sequenceNames.size() + 1)));
  }

  EventTable finish(
      String name,
      List<Path> files,
      EventTable.@Nullable PredefinedSplit split,
      Consumer<String> notices) {
    if (inconsistentSequenceCount > 0) {
      notices.accept(
          "'%s' and '%s' disagree in %s; took the latter, as EasyTPP does"
              .formatted(
                  TIMES,
                  INTER_EVENT_TIMES,
                  TextUtils.formatCount(inconsistentSequenceCount, "sequence")));
    }
    return new EventTable(
        new EventTable.Origin(name, List.copyOf(files), options, true, split),
        TimestampColumn.ofNumbers(times.build().toArray()),
        types.finish(notices),
        new CategoricalColumn(sequences.build().toArray(), List.copyOf(sequenceNames)),
        List.of(),
        0);
  }
}
