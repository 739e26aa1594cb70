package tempograph.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import tempograph.compute.Device;
import tempograph.compute.Devices;
import tempograph.io.DateOrder;
import tempograph.io.InputException;
import tempograph.io.Safetensors;
import tempograph.io.Tensor;

/** Users have files like the one read here. Never regenerate it: add one for each new version. */
class ModelFileTest {
  private static final Path VERSION_1 = Path.of("src/test/resources/models/events-v1.safetensors");
  private static final Path ITS_LOG = VERSION_1.resolveSibling("events-v1.csv");

  @TempDir Path directory;

  @Test
  void readsAllFieldsOfVersion1() {
    EventModel model = EventModel.load(VERSION_1);
    assertThat(model.types()).containsExactly("door", "lift", "Zürich");
    assertThat(model.unit()).isEqualTo("minutes");
    assertThat(model.provenance().reading())
        .isEqualTo(
            new ReadOptions(List.of("Day", "Clock"), "Alarm", "Site", DateOrder.DMY, false, 3));
    assertThat(model.provenance().options().windows())
        .isEqualTo(
            new WindowOptions(
                "08:00-20:00", 2, Unit.MINUTES, ZoneId.of("Europe/Zurich"), null, Split.RANDOM));
    assertThat(model.graph().edges())
        .hasSize(12)
        .contains(
            new Graph.Edge(
                2, "14:00", "20:00", "lift", "door", 0.269808, Double.NaN, Double.NaN, false));
  }

  @Test
  void version1ReproducesItsSplitAndScores() {
    EventModel model = EventModel.load(VERSION_1);
    Evaluation stored = model.provenance().test();
    try (Device cpu = Devices.open("cpu", 1, _ -> {})) {
      EventLog log = model.read(ITS_LOG, ReadOptions.DEFAULT, _ -> {});
      Evaluation score = model.evaluate(log, cpu, _ -> {});
      assertThat(score.testPart()).isTrue();
      assertThat(score.sequences()).isEqualTo(stored.sequences());
      assertThat(score.events()).isEqualTo(stored.events());
      assertThat(score.nll()).isCloseTo(stored.nll(), within(1e-4));
      assertThat(score.poissonNll()).isCloseTo(stored.poissonNll(), within(1e-9));
      assertThat(GraphTest.listProbabilities(model.graph(log, cpu, _ -> {})))
          .containsExactly(GraphTest.listProbabilities(model.graph()), within(1e-5));
    }
  }

  @Test
  void version1RoundTrips() {
    Path copy = directory.resolve("copy");
    EventModel original = EventModel.load(VERSION_1);
    original.save(copy);

    assertThat(Safetensors.read(copy).tensors())
        .usingRecursiveComparison()
        .isEqualTo(Safetensors.read(VERSION_1).tensors());
    assertThat(EventModel.load(copy))
        .usingRecursiveComparison()
        .withEqualsForType(ZoneId::equals, ZoneId.class)
        .isEqualTo(original);
  }

  @ParameterizedTest
  @EnumSource(names = {"VAETPP", "LOGNORMMIX", "RMTPP", "EXPONENTIAL", "HAWKES", "POISSON"})
  void version2RoundTripsAndReproducesItsScores(Variant variant) throws IOException {
    Path file =
        VERSION_1.resolveSibling(
            "events-v2-" + variant.name().toLowerCase(Locale.ROOT) + ".safetensors");
    EventModel model = EventModel.load(file);

    model.save(directory.resolve("copy"));
    var expectedTensors = new HashMap<>(Safetensors.read(file).tensors());
    if (variant == Variant.RMTPP) {
      // The migration gives the slope a row of zero weights.
      float[] level = expectedTensors.get("weight.head.weight").floats();
      expectedTensors.put(
          "weight.head.weight", Tensor.of(Arrays.copyOf(level, 2 * level.length), 2, level.length));
    }
    assertThat(new HashMap<>(Safetensors.read(directory.resolve("copy")).tensors()))
        .usingRecursiveComparison()
        .isEqualTo(expectedTensors);
    assertThat(EventModel.load(directory.resolve("copy")))
        .usingRecursiveComparison()
        .isEqualTo(model);
    assertThat(model.provenance().options().variant()).isEqualTo(variant);
    assertThat(model.marks()).containsExactly("size", "colour");
    try (Device cpu = Devices.open("cpu", 1, _ -> {})) {
      Evaluation score =
          model.evaluate(
              model.read(writeVersion2Log(directory), ReadOptions.DEFAULT, _ -> {}), cpu, _ -> {});
      assertThat(score.testPart()).isTrue();
      assertThat(score.nll()).isCloseTo(model.provenance().test().nll(), within(1e-5));
    }
  }

  /** The network has a holdout and marks. The Hawkes process was updated, with a new type. */
  @ParameterizedTest
  @CsvSource({"vaetpp, 2026-03-10, 0.478127", "hawkes, 2026-03-12, 0.292332"})
  void version3RoundTripsAndReproducesItsResults(
      String variant, String lastDate, double expectedProbability) {
    Path file = VERSION_1.resolveSibling("events-v3-" + variant + ".safetensors");
    Path logFile = VERSION_1.resolveSibling("events-v3.csv");
    EventModel model = EventModel.load(file);

    model.save(directory.resolve("copy"));
    // The checksum covers the description and every tensor, and not the version.
    assertThat(Safetensors.read(directory.resolve("copy")).metadata())
        .containsEntry("checksum", Safetensors.read(file).metadata().get("checksum"));
    try (Device cpu = Devices.open("cpu", 1, _ -> {})) {
      Evaluation score =
          model.evaluate(
              model.read(logFile, ReadOptions.DEFAULT.withTo(lastDate), _ -> {}), cpu, _ -> {});
      assertThat(score.events()).isEqualTo(model.provenance().test().events());
      assertThat(score.nll()).isCloseTo(model.provenance().test().nll(), within(1e-5));
      EventLog past = model.read(logFile, ReadOptions.DEFAULT.withTo("2026-03-10"), _ -> {});
      assertThat(model.predict(past, LookAhead.DEFAULT, cpu, _ -> {}).getFirst().probability())
          .isCloseTo(expectedProbability, within(1e-4));
    }
  }

  /** Both have delays. The Hawkes process has a profile, and an edge that differs by interval. */
  @ParameterizedTest
  @CsvSource({"hawkes, 0.652572, 0.085337, 0.737267", "vaetpp, 0.680541, 0.085175, 0.715918"})
  void version4RoundTripsAndReproducesItsResults(
      String variant, double expectedStrength, double expectedDelay, double expectedProbability) {
    EventModel model = assertStoredResults(4, variant, expectedProbability);
    assertThat(model.graph().edges())
        .filteredOn(edge -> edge.source().equals("fan") && edge.target().equals("reset"))
        .filteredOn(Graph.Edge::significant)
        .singleElement()
        .satisfies(edge -> {
          assertThat(edge.interval()).isEqualTo(2);
          assertThat(edge.strength()).isCloseTo(expectedStrength, within(1e-6));
          assertThat(edge.delay()).isCloseTo(expectedDelay, within(1e-6));
        });
  }

  @ParameterizedTest
  @CsvSource({"thp, 0.382363", "fullynn, 0.468121"})
  void version4BaselinesRoundTripAndReproduceTheirResults(
      String variant, double expectedProbability) {
    assertThat(assertStoredResults(4, variant, expectedProbability).hasGraph()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"vaetpp, 0.730167", "rmtpp, 0.832585"})
  void version5RoundTripsAndReproducesItsResults(String variant, double expectedProbability) {
    assertStoredResults(5, variant, expectedProbability);
  }

  /** The models of versions 4 and 5 were trained on the same log. */
  private EventModel assertStoredResults(int version, String variant, double expectedProbability) {
    Path file = VERSION_1.resolveSibling("events-v%d-%s.safetensors".formatted(version, variant));
    EventModel model = EventModel.load(file);
    model.save(directory.resolve("copy"));
    assertThat(Safetensors.read(directory.resolve("copy")).metadata())
        .containsEntry("checksum", Safetensors.read(file).metadata().get("checksum"));
    try (Device cpu = Devices.open("cpu", 1, _ -> {})) {
      EventLog log = model.read(file.resolveSibling("events-v4.csv"), ReadOptions.DEFAULT, _ -> {});
      assertThat(model.evaluate(log, cpu, _ -> {}).nll())
          .isCloseTo(model.provenance().test().nll(), within(1e-5));
      assertThat(model.predict(log, LookAhead.DEFAULT, cpu, _ -> {}).getFirst().probability())
          .isCloseTo(expectedProbability, within(1e-4));
    }
    return model;
  }

  /** It has marks, and each sequence is long enough to run in two chunks. */
  static Path writeVersion2Log(Path directory) throws IOException {
    var random = new Random(2);
    var text = new StringBuilder("sequence,time,type,size,colour\n");
    for (int sequence = 0; sequence < 5; sequence++) {
      for (int event = 0, time = 0; event < 2100; event++) {
        int size = 1 + random.nextInt(9);
        text.append(
                String.join(
                    ",",
                    "s" + sequence,
                    Integer.toString(time),
                    "t" + (event / 3 + random.nextInt(2)) % 3,
                    Integer.toString(size),
                    size > 6 ? "red" : "blue"))
            .append('\n');
        time += 1 + random.nextInt(size);
      }
    }
    return Files.writeString(directory.resolve("events-v2.csv"), text);
  }

  @Test
  void rejectsForeignAndDamagedFiles() {
    assertRejected((metadata, _) -> metadata.clear(), "not a Tempograph event model");
    assertRejected((metadata, _) -> metadata.put("format_version", "6"), "a later release");
    assertRejected((metadata, _) -> metadata.put("model", "{}"), "damaged: 'types' is missing");
    assertRejected(
        (metadata, _) ->
            metadata.put("model", metadata.get("model").replace("\"hidden\":2", "\"hidden\":3")),
        "has the wrong shape");
    assertRejected(
        (_, tensors) -> tensors.remove("weight.head.bias"), "no tensor 'weight.head.bias'");
    assertRejected(
        (_, tensors) -> tensors.put("weight.prior.2.bias", Tensor.of(new float[] {Float.NaN}, 1)),
        "is not finite");
    assertThatThrownBy(() -> EventModel.load(ITS_LOG)).hasMessageContaining("not a model file");
  }

  @Test
  void rejectsANewFileWithOneFlippedBit() throws IOException {
    Path file = directory.resolve("model");
    EventModel original = EventModel.load(VERSION_1);
    original.save(file);
    byte[] bytes = Files.readAllBytes(file);
    var random = new Random(1);
    for (int trial = 0; trial < 200; trial++) {
      byte[] damaged = bytes.clone();
      damaged[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(4, 8));
      Files.write(file, damaged);
      assertThatThrownBy(() -> EventModel.load(file)).isInstanceOf(InputException.class);
    }
  }

  private void assertRejected(
      BiConsumer<Map<String, String>, Map<String, Tensor>> damage, String message) {
    Safetensors whole = Safetensors.read(VERSION_1);
    var metadata = new HashMap<>(whole.metadata());
    var tensors = new HashMap<>(whole.tensors());
    damage.accept(metadata, tensors);
    Path file = directory.resolve("damaged");
    new Safetensors(metadata, tensors).write(file);
    assertThatThrownBy(() -> EventModel.load(file))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(message);
  }
}
