package tempograph.events.data;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.compute.Device;
import tempograph.compute.cpu.CpuDevice;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.events.Progress;
import tempograph.events.ReadOptions;
import tempograph.events.TrainOptions;
import tempograph.events.data.read.MarkColumn;
import tempograph.io.JsonReader;

/** The default mark encoders, which store no value of the log. */
class MarkPrivacyTest {
  private static final int ROW_COUNT = 400;
  private static final int[][] ROWS_BY_TYPE = {IntStream.range(0, ROW_COUNT).toArray()};

  @TempDir Path directory;

  private static CategoricalMarkEncoder fitCategories(IntFunction<String> cells) {
    String[] values = IntStream.range(0, ROW_COUNT).mapToObj(cells).toArray(String[]::new);
    return CategoricalMarkEncoder.fit(
        MarkColumn.ofCategories("mark", values), ROWS_BY_TYPE, false, false);
  }

  private static int findFeature(CategoricalMarkEncoder encoder, String cell) {
    MarkColumn column = MarkColumn.ofCategories("mark", new String[] {cell});
    return encoder.coding().createLookup(column).applyAsInt(0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void modelFileHasMarkValuesOnlyOnRequest(boolean storesValues) throws IOException {
    Path input = Path.of("src/test/resources/marks/private-marks.csv");
    ReadOptions options =
        ReadOptions.DEFAULT.withMarks("user", "salary").withStoreMarkValues(storesValues);
    EventLog log = EventLog.read(input, options, _ -> {});
    Device cpu = new CpuDevice(1);
    TrainOptions tiny = TrainOptions.DEFAULT.withHidden(4).withComponents(2).withEpochs(1);
    EventModel trained = EventModel.train(log, tiny, cpu, Progress.SILENT).model();
    trained.save(directory.resolve("model"));
    EventModel loaded = EventModel.load(directory.resolve("model"));
    var users = new ArrayList<String>();
    loaded.simulate(3, 0, cpu, event -> users.add(event.marks().getFirst()));

    String content = Files.readString(directory.resolve("model"), ISO_8859_1);
    for (String value : List.of("alice", "bob@", "91234.", "120001", "55000.2")) {
      assertThat(content.contains(value)).as(value).isEqualTo(storesValues);
    }
    assertThat(loaded.provenance().reading().storeMarkValues()).isEqualTo(storesValues);
    assertThat(loaded.evaluate(log, cpu, _ -> {})).isEqualTo(trained.evaluate(log, cpu, _ -> {}));
    assertThat(users.stream().distinct())
        .hasSize(2)
        .allMatch(user -> user.matches(storesValues ? "(alice|bob)@example.com" : "value-\\d+"));
  }

  @Test
  void separatesFrequentCategoriesAndConfirmsNoGuess() {
    for (int count = 2; count <= CategoricalMarkEncoder.MAX_CATEGORY_COUNT; count++) {
      List<String> users = IntStream.range(0, count).mapToObj(i -> i + "@example.com").toList();
      CategoricalMarkEncoder encoder = fitCategories(row -> users.get(row % users.size()));
      var guessCounts = new int[count];
      for (int guess = 0; guess < 200 * count; guess++) {
        guessCounts[findFeature(encoder, guess + "@example.org")]++;
      }

      assertThat(users.stream().map(user -> findFeature(encoder, user)))
          .containsExactlyInAnyOrderElementsOf(IntStream.range(0, count).boxed().toList());
      assertThat(Arrays.stream(guessCounts)).allMatch(guesses -> guesses > 140 && guesses < 260);
      assertThat(CategoricalMarkEncoder.fromJson(JsonReader.parse(encoder.toJson().text())))
          .isEqualTo(encoder);
    }
  }

  @Test
  void spellingsOfOneCategoryShareTheirFeature() {
    CategoricalMarkEncoder encoder =
        fitCategories(row -> List.of("Red", "404", "=sum", "", "a", "b", "c", "d").get(row % 8));
    MarkColumn numbers = MarkColumn.ofNumbers("mark", new double[] {404, Double.NaN});

    assertThat(findFeature(encoder, "RED")).isEqualTo(findFeature(encoder, "Red"));
    assertThat(findFeature(encoder, "'=sum")).isEqualTo(findFeature(encoder, "=sum"));
    assertThat(encoder.coding().createLookup(numbers).applyAsInt(0))
        .isEqualTo(findFeature(encoder, "404"));
    assertThat(encoder.coding().createLookup(numbers).applyAsInt(1)).isEqualTo(7);
  }

  @Test
  void everySimulatedLabelReadsBackAsItsFeature() {
    for (IntFunction<String> cells :
        List.<IntFunction<String>>of(
            row -> "id" + row,
            row -> row % 2 == 0 ? "" : "id" + row,
            row -> row % 2 == 0 ? "GET" : "id" + row,
            row -> row % 2 == 0 ? "" : "flag",
            row -> row == 0 ? "" : "c" + row % 5)) {
      CategoricalMarkEncoder encoder = fitCategories(cells);
      for (int key = 0; key < 1000; key++) {
        float[] sampled = new float[encoder.getFeatureCount()];
        float[] parsed = new float[sampled.length];
        String cell = encoder.sampleCell(0, key, sampled, 0);
        encoder
            .createEncoder(MarkColumn.ofCategories("mark", new String[] {cell}))
            .write(0, parsed, 0);
        assertThat(parsed).isEqualTo(sampled);
      }
    }
  }

  @Test
  void hashOfSavedModelsDoesNotChange() {
    assertThat(fitCategories(row -> "user" + row % 8).coding())
        .isEqualTo(new CategoryHash(8, 35, false, false));
  }

  @Test
  void storedNumbersDifferFromAllValuesAndStillStandardize() {
    var random = new Random(1);
    for (int trial = 0; trial < 200; trial++) {
      double magnitude = Math.pow(10, random.nextInt(-6, 10));
      double[] distinct = random.doubles(random.nextInt(1, 6), magnitude, 3 * magnitude).toArray();
      double[] values =
          random.ints(ROW_COUNT, 0, distinct.length).mapToDouble(i -> distinct[i]).toArray();
      MarkColumn column = MarkColumn.ofNumbers("mark", values);
      NumericMarkEncoder encoder = NumericMarkEncoder.fit(column, ROWS_BY_TYPE, false);

      double[] stored =
          Pattern.compile("\\d[-\\d.E]*")
              .matcher(encoder.toJson().text())
              .results()
              .mapToDouble(match -> Double.parseDouble(match.group()))
              .toArray();
      assertThat(stored).isNotEmpty().doesNotContain(distinct, within(1e-9 * magnitude));
      assertThat(encoder.getFeatureCount()).isEqualTo(distinct.length > 1 ? 1 : 0);
      if (distinct.length > 1) {
        float[] features = new float[ROW_COUNT];
        Arrays.stream(ROWS_BY_TYPE[0])
            .forEach(row -> encoder.createEncoder(column).write(row, features, row));
        double[] scores = IntStream.range(0, ROW_COUNT).mapToDouble(row -> features[row]).toArray();
        assertThat(Arrays.stream(scores).average().orElseThrow()).isBetween(-0.126, 0.126);
        assertThat(Arrays.stream(scores).map(z -> z * z).average().orElseThrow())
            .isBetween(0.5, 2.02);
      }
    }
  }

  @Test
  void smallChangeOfValuesLeavesStoredNumbersUnchanged() {
    List<String> files = new ArrayList<>();
    for (double raise : new double[] {0, 37.25}) {
      double[] salaries = {55_000.25, 91_234.5 + raise, 120_001 - raise};
      double[] values =
          IntStream.range(0, ROW_COUNT).mapToDouble(row -> salaries[row % 3]).toArray();
      files.add(
          NumericMarkEncoder.fit(MarkColumn.ofNumbers("mark", values), ROWS_BY_TYPE, false)
              .toJson()
              .text());
    }
    assertThat(files.getFirst()).isEqualTo(files.getLast());
  }
}
