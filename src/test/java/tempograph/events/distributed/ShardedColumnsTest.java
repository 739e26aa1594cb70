package tempograph.events.distributed;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import tempograph.events.FakeCluster;
import tempograph.events.ReadOptions;
import tempograph.events.TableCase;
import tempograph.events.data.read.EventTable;
import tempograph.events.data.read.LogReader;
import tempograph.events.data.read.ReadSettings;
import tempograph.io.table.LocalFile;
import tempograph.io.table.TablePart;

/** A table that is split into parts of any size has the events that one machine reads. */
class ShardedColumnsTest {
  private static final FakeCluster CLUSTER = new FakeCluster(3, 1);

  /**
   * A text format.
   *
   * @param row a format of the time and the type
   */
  private record Layout(String header, String row, String footer) {}

  private static final List<Layout> LAYOUTS =
      List.of(
          new Layout("time,type\n", "%d,%s\n", ""),
          new Layout("Exported log\n\nTime;Type\r\n", "%d;%s\r\n", ""),
          new Layout("time,type,note\n", "%d,%s,\"first\n7,line,\nlast\"\n", ""),
          new Layout("", "{\"time\": %d, \"type\": \"%s\", \"tags\": [1]}\n", ""),
          new Layout("{\"time\": 0, \"type\": \"a\"}\n", "{\"time\": %d,\n\"type\": \"%s\"}\n", ""),
          new Layout("[\n", "{\"time\": %d, \"type\": \"%s\"},\n", "]"),
          new Layout("", "{\"time\": [%d, 1.125], \"type\": [\"%s\", \"b\"]}\n", ""));

  @TempDir Path directory;

  @ParameterizedTest
  @FieldSource("tempograph.events.TableCase#ALL")
  void readsCaseLocallyAndInParts(TableCase tableCase) {
    List<Path> paths = List.of(TableCase.DIRECTORY.resolve(tableCase.name()));
    tableCase.verify(() -> {
      EventTable log =
          LogReader.read(paths, ReadSettings.forTraining(tableCase.options()), _ -> {});
      assertSameEvents(paths, tableCase.options(), 1000);
      return TableCase.summarize(log.size(), log.types().names(), log.skippedRows());
    });
    tableCase.verify(() -> {
      ShardedColumns log = readInParts(paths, tableCase.options(), 5000);
      return TableCase.summarize(log.rows(), log.types(), log.skippedRows());
    });
  }

  @Test
  void textFilesAndDirectoriesMatchLocalRead() throws IOException {
    var random = new SplittableRandom(1);
    for (int trial = 0; trial < 8 * LAYOUTS.size(); trial++) {
      Layout layout = LAYOUTS.get(trial % LAYOUTS.size());
      Path root = directory.resolve("trial" + trial);
      var files = new ArrayList<Path>();
      for (int fileIndex = random.nextInt(3); fileIndex >= 0; fileIndex--) {
        var text = new StringBuilder(layout.header);
        for (int row = random.nextInt(1, 130); row > 0; row--) {
          text.append(layout.row.formatted(random.nextInt(1000), "t" + random.nextInt(3)));
        }
        Path file = Files.createDirectories(root.resolve("day=" + fileIndex)).resolve("part");
        files.add(file);
        boolean isUtf16 = !layout.row.startsWith("{") && random.nextInt(5) == 0;
        try (OutputStream raw = Files.newOutputStream(file);
            OutputStream out = random.nextInt(5) == 0 ? new GZIPOutputStream(raw) : raw) {
          out.write((text + layout.footer).getBytes(isUtf16 ? UTF_16 : UTF_8));
        }
      }
      assertSameEvents(
          random.nextBoolean() ? List.of(root) : files,
          ReadOptions.DEFAULT,
          random.nextInt(20, 900));
    }
  }

  @Test
  void errorInLaterRangeNamesItsOffset() throws IOException {
    Path file =
        Files.writeString(directory.resolve("log.csv"), "time,type\n1,a\n2,a\n3,a\n4,a\nsoon,a\n");
    assertThatThrownBy(() -> readInParts(List.of(file), ReadOptions.DEFAULT, 20))
        .hasMessageContaining("log.csv from byte 18, line 3: cannot read 'soon'");
  }

  @Test
  void rejectsEasyTppFile() throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("train.json"), "{\"time_since_start\": [1], \"type_event\": [0]}\n");
    assertThatThrownBy(() -> readInParts(List.of(file), ReadOptions.DEFAULT, 1000))
        .hasMessageContaining("is in EasyTPP's format");
  }

  private static ShardedColumns readInParts(List<Path> paths, ReadOptions options, int partBytes) {
    List<TablePart> parts =
        TablePart.split(
            paths.stream().map(LocalFile::new).toList(),
            ShardedColumns.getRequiredColumns(options),
            partBytes);
    return ShardedColumns.read("log", CLUSTER.spread(parts), options, CLUSTER.count(), _ -> {});
  }

  private static void assertSameEvents(List<Path> paths, ReadOptions options, int partBytes) {
    var events = new ArrayList<String>();
    readInParts(paths, options, partBytes).getParts().collect(part -> part).stream()
        .flatMap(Optional::stream)
        .forEach(part -> events.addAll(formatEvents(part)));
    assertThat(events)
        .as("%s in parts of %d bytes", paths, partBytes)
        .isNotEmpty()
        .isEqualTo(formatEvents(LogReader.read(paths, ReadSettings.forTraining(options), _ -> {})));
  }

  private static List<String> formatEvents(EventTable log) {
    return IntStream.range(0, log.size())
        .mapToObj(row ->
            String.join(
                " ",
                log.times().formatTime(row),
                log.types().names().get(log.types().codes()[row]),
                log.sequences() == null
                    ? ""
                    : log.sequences().names().get(log.sequences().codes()[row])))
        .toList();
  }
}
