package tempograph.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import tempograph.events.KnownProcess;
import tempograph.events.KnownProcess.Event;
import tempograph.io.JsonReader;

/** One simulated log in several layouts, and three small models, for tests of event commands. */
abstract class EventCommandFixture {
  static final List<Event> EVENTS = KnownProcess.simulate(30, 1);
  private static final LocalDateTime MONDAY = LocalDateTime.parse("2024-01-01T00:00");
  static final String TINY = " --hidden 8 --components 2 --epochs 1";

  @TempDir static Path directory;

  static Run run(String line) {
    return Run.of(directory, "events " + line + " --device cpu");
  }

  static JsonReader runJson(String line) {
    return run(line + " --json").json();
  }

  static double getDouble(JsonReader json, String key) {
    return json.getNumber(key).doubleValue();
  }

  private static void writeLog(String name, String header, Function<Event, String> row)
      throws IOException {
    Files.write(
        directory.resolve(name),
        Stream.concat(Stream.of(header), EVENTS.stream().map(row)).toList());
  }

  private static LocalDateTime toDateTime(Event event) {
    return MONDAY.plusDays(event.sequence()).plusMinutes((long) (60 * event.time()));
  }

  @BeforeAll
  static void writeLogsAndModels() throws IOException {
    String header = "sequence,time,type";
    writeLog("dates", "time,type", e -> toDateTime(e) + ",=" + e.type());
    writeLog("relative", header, e -> e.sequence() + "," + e.time() + "," + e.type());
    writeLog(
        "marked",
        header + ",size,region",
        e ->
            "%d,%s,%s,%d,%s"
                .formatted(
                    e.sequence(),
                    e.time(),
                    e.type(),
                    (long) (1e4 * e.time()) % 97,
                    e.time() % 1 < 0.3 ? "-north" : "south"));
    writeLog("hours", header, e -> e.sequence() + "," + (int) e.time() + "," + e.type());
    writeLog(
        "clock", header, e -> e.sequence() + "," + toDateTime(e).toLocalTime() + "," + e.type());
    writeLog(
        "unix",
        header,
        e ->
            "d%d,%d,%s"
                .formatted(
                    e.sequence() % 2,
                    1_699_999_200L + (long) (3600 * (24 * e.sequence() + e.time())),
                    e.type()));
    Files.createDirectory(directory.resolve("easy"));
    for (String part : List.of("train", "dev", "test")) {
      var lines = new ArrayList<String>();
      var random = new Random(part.length());
      for (int sequence = 0; sequence < 10; sequence++) {
        lines.add(
            "{\"time_since_last_event\":%s,\"type_event\":%s}"
                .formatted(
                    random.doubles(20).boxed().toList(), random.ints(20, 0, 2).boxed().toList()));
      }
      Files.write(directory.resolve("easy/" + part + ".json"), lines);
    }
    runJson("train @dates --window 08:00-20:00 --model poisson -o @constant");
    runJson("train @dates --window day --model hawkes -o @hawkes");
    runJson("train @relative --window 24 --intervals 3 --heads -o @network" + TINY);
  }
}
