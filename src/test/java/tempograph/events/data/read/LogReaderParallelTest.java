package tempograph.events.data.read;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tempograph.events.Limits;
import tempograph.events.ReadOptions;
import tempograph.io.InputException;
import tempograph.io.table.TableReader;

/** A parallel read must give the same table, notices and errors as a serial read. */
class LogReaderParallelTest {
  private static final int ROW_COUNT = 60;

  @TempDir Path directory;

  static Stream<String> createFiles() {
    var random = new Random(1);
    return Stream.of(
        createText(
            row -> "%d.5,%s,s%d".formatted(row, row % 3 == 0 ? "a" : "A", random.nextInt(9))),
        createText(
            row -> "2024-01-05T10:00:%02d%s,t%d,s".formatted(row, row % 2 == 0 ? "Z" : "", row)),
        createText(
            row -> row % 7 == 0 ? "time,type,sequence" : row % 5 == 0 ? ",a,s" : row + ",b,s"),
        createText(row -> row + ",a,s").replace("\n", "\r\n"),
        createText(row -> row + ",a,s").replace("\n", "\r"),
        "A title\n\n" + createText(row -> row + ",a,s"),
        createText(row -> row + ",\"a\n1,b,c\n2\",s"),
        createText(row -> "%02d/02/2024,a,s".formatted(row < ROW_COUNT - 1 ? 1 + row % 12 : 28)),
        createText(row -> (row < ROW_COUNT - 1 ? "1,234" : "2,5") + ";a;s")
            .replace("time,type,sequence", "time;type;sequence"),
        createText(row -> (row < ROW_COUNT / 2 ? row : "2024-01-05") + ",a,s"),
        createText(row -> (row == 50 ? "noon" : row) + ",a,s"),
        "\ufeff" + createText(row -> row + ",a,s"),
        // A byte-order mark after the start of the file is part of a cell.
        createText(row -> "\ufeffs,a," + row).replace("time,type,sequence", "sequence,type,time"),
        "A long title\n".repeat(40) + createText(row -> row + ",a,s"),
        createText(row -> row > 10 && row < 50 ? ",," : row + ",a,s\n"),
        createText(row -> row + ",\"a\n\"\"b\"\"\n\",s").replace("\n", "\r\n"),
        createText(row -> row + (row == 50 ? ",\"a,s" : ",a,s\n")).replace("\n", "\r\n"),
        createText(row -> (row == 55 ? "noon" : row) + (row == 2 ? ",\"a\nb\",s" : ",a,s")),
        createText(row -> (row == 55 ? "01/13/2024" : "01.02.2024") + ",a,s"),
        createText(row -> (row < 55 ? "13/01/2024" : "01/13/2024") + ",a,s"),
        createText(row -> (row == 55 ? "2,5" : "1.234") + ";a;s")
            .replace("time,type,sequence", "time;type;sequence"),
        createText(
            row -> (row == 55 ? "1970" : "2024") + "-01-05T10:00:%02d+01:00,a,s".formatted(row)),
        createText(row -> "2024-01-05T10:00:%02d%s,a,s".formatted(row, row < 40 ? "Z" : "+01:00")),
        createText(row -> "17/03/%02d,a,s".formatted(1 + row / 20)),
        createText(row -> row + ",a," + row),
        // Only the whole file exceeds the type limit, and no notice may precede that error.
        createText(row -> createTypeRows(row) + "\n,a,s"),
        createText(LogReaderParallelTest::createTypeRows));
  }

  private static String createTypeRows(int row) {
    return IntStream.rangeClosed(0, Limits.TYPES / ROW_COUNT)
        .mapToObj(type -> "1,t" + row + "x" + type + ",s")
        .collect(Collectors.joining("\n"));
  }

  private static String createText(IntFunction<String> rows) {
    return IntStream.range(0, ROW_COUNT)
        .mapToObj(rows)
        .collect(Collectors.joining("\n", "time,type,sequence\n", ""));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("createFiles")
  void parallelReadMatchesSerialRead(String text) throws IOException {
    Path file = Files.writeString(directory.resolve("log.csv"), text);
    for (int partCount : new int[] {2, 3, 7}) {
      assertThat(describeResult(file, partCount)).isEqualTo(describeResult(file, 1));
    }
  }

  @Test
  void eachRowIsInExactlyOnePart() throws IOException {
    Path file = Files.writeString(directory.resolve("log.csv"), createText(row -> row + ",a,s"));
    for (int partCount = 2; partCount < 20; partCount++) {
      List<Integer> times = new ArrayList<>();
      try (TableReader table = TableReader.open(file, List.of())) {
        for (int index = 0; index < partCount; index++) {
          try (TableReader part = table.openPart(index, partCount)) {
            while (part.next()) {
              times.add(Integer.valueOf(part.cell(0)));
            }
          }
        }
      }
      assertThat(times).isEqualTo(IntStream.range(0, ROW_COUNT).boxed().toList());
    }
  }

  @Test
  void utf16IsNotSplit() throws IOException {
    Path file = directory.resolve("log.csv");
    Files.writeString(file, createText(row -> row + ",a,s"), UTF_16);
    try (TableReader table = TableReader.open(file, List.of())) {
      assertThat(table.getSplittableBytes()).isZero();
    }
  }

  private static String describeResult(Path file, int partCount) {
    List<String> notices = new ArrayList<>();
    try {
      EventTable eventTable =
          LogReader.read(
              List.of(file),
              ReadSettings.forTraining(ReadOptions.DEFAULT),
              _ -> partCount,
              notices::add);
      return List.of(
              eventTable.origin(),
              eventTable.times().kind(),
              Arrays.toString(eventTable.times().values()),
              eventTable.times().instants(),
              Arrays.toString(eventTable.times().offsetMinutes()),
              eventTable.types().names(),
              Arrays.toString(eventTable.types().codes()),
              eventTable.sequences().names(),
              Arrays.toString(eventTable.sequences().codes()),
              IntStream.range(0, eventTable.size()).map(eventTable::getInputRow).boxed().toList(),
              notices)
          .toString();
    } catch (InputException e) {
      return notices + e.getMessage();
    }
  }
}
