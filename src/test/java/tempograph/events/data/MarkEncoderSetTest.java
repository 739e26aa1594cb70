package tempograph.events.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.ReadOptions;
import tempograph.events.Split;
import tempograph.events.WindowOptions;
import tempograph.events.data.read.EventTable;
import tempograph.events.data.read.LogReader;
import tempograph.events.data.read.MarkColumn;
import tempograph.io.JsonBuilder;
import tempograph.io.JsonReader;

/** With stored values. {@link MarkPrivacyTest} covers the default encoding. */
class MarkEncoderSetTest {
  private static final WindowOptions WINDOWS =
      WindowOptions.DEFAULT.withWindow("10").withSplit(Split.TIME);
  private static final ReadOptions MARKED =
      ReadOptions.DEFAULT.withMarks("mark").withStoreMarkValues(true);

  private final Random random = new Random(1);
  private LogFixture fixture;

  @BeforeEach
  void setUp(@TempDir Path directory) {
    fixture = new LogFixture(directory);
  }

  /** Ten windows with many ties. The first 600 rows are the training part. */
  private static List<String> createRows(IntFunction<Object> mark) {
    return IntStream.range(0, 1000)
        .mapToObj(i -> i / 10 + ",t" + i % 2 + "," + mark.apply(i))
        .toList();
  }

  private EventTable readTable(List<String> rows) {
    return fixture.readTable(MARKED, "time,type,mark", rows);
  }

  private PreprocessedLog fitLog(List<String> rows) {
    return PreprocessedLog.fit(readTable(rows), WINDOWS, 0, fixture.notices::add);
  }

  private float[] encodeCell(PreprocessedLog model, String cell) {
    EventTable singleRow = readTable(List.of("0,t0," + cell));
    return PreprocessedLog.apply(singleRow, model.config(), _ -> {})
        .windows()
        .all()
        .getFirst()
        .marks();
  }

  @Test
  void outlierDoesNotCompressOtherValues() {
    PreprocessedLog log =
        fitLog(createRows(i -> i == 7 ? 1e300 : Math.exp(2 * random.nextGaussian())));
    PreprocessedLog clean = fitLog(createRows(_ -> Math.exp(2 * random.nextGaussian())));
    var statistics = new DoubleSummaryStatistics();
    for (EventSequence sequence : clean.split(Split.TIME).training()) {
      IntStream.range(0, sequence.getEventCount())
          .forEach(event -> statistics.accept(sequence.marks()[event]));
    }
    assertThat(statistics.getAverage()).isCloseTo(0, within(1e-3));
    assertThat(encodeCell(log, "10")[0] - encodeCell(log, "0.1")[0]).isGreaterThan(1);
    assertThat(encodeCell(log, "-1e300")).containsExactly(-6);
  }

  @Test
  void retainsEventsWithBlankMarks() {
    PreprocessedLog log =
        fitLog(createRows(i -> i % 7 == 0 ? "" : i % 7 == 1 ? "NA" : "$" + i % 50));
    assertThat(WindowedLog.countEvents(log.windows().all())).isEqualTo(1000);
    assertThat(encodeCell(log, "")).containsExactly(0, 1);
    assertThat(encodeCell(log, "40")[1]).isZero();
    assertThat(encodeCell(fitLog(createRows(i -> i)), "")).containsExactly(0);
  }

  @Test
  void rareAndUnseenCategoriesArePooled() {
    PreprocessedLog log =
        fitLog(createRows(i -> i % 4 < 2 ? "Red" : i % 4 == 2 ? i < 400 ? "404" : "" : "id" + i));
    assertThat(encodeCell(log, "RED")).containsExactly(1, 0, 0);
    assertThat(encodeCell(log, "404.0")).containsExactly(0, 1, 0);
    assertThat(encodeCell(log, "")).containsExactly(0, 0, 1);
    assertThat(encodeCell(log, "id3")).containsExactly(0, 0, 0);
    assertThat(encodeCell(log, "new")).containsExactly(0, 0, 0);
    assertThat(fitLog(createRows(i -> "c" + i % 100)).config().marks().width()).isEqualTo(16);
    assertThat(fitLog(createRows(_ -> 3)).config().marks().width()).isZero();
  }

  @Test
  void rejectsTypoInNumericColumn() {
    assertThatThrownBy(() -> fitLog(createRows(i -> i == 700 ? "7O0" : i)))
        .hasMessageContaining("line 702: the mark 'mark' is '7O0', but it should be a number");
    assertThatThrownBy(() -> fitLog(createRows(i -> i == 3 ? "#DIV/0!" : i % 20)))
        .hasMessageContaining("line 5: the mark 'mark' is '#DIV/0!'");
  }

  @Test
  void fitsOnlyTrainingSplit() {
    assertThat(fitLog(createRows(i -> i < 600 ? i : "")).config())
        .isEqualTo(fitLog(createRows(i -> i)).config());
    assertThat(fitLog(createRows(i -> i < 600 ? "c" + i % 3 : "late")).config())
        .isEqualTo(fitLog(createRows(i -> "c" + i % 3)).config());
  }

  @Test
  void marksAreIndependentOfRowOrderAndDoNotShiftTimes() {
    var rows = new ArrayList<>(createRows(i -> "t" + i % 2 + "-" + random.nextInt(3)));
    PreprocessedLog log = fitLog(rows);
    Collections.shuffle(rows, random);
    assertThat(fitLog(rows).windows().all())
        .usingRecursiveComparison()
        .isEqualTo(log.windows().all());
    PreprocessedLog unmarked = fixture.preprocessAndLink(WINDOWS, "time,type,mark", rows);
    assertThat(unmarked.fingerprint()).isEqualTo(log.fingerprint());
    assertThat(unmarked.windows().all())
        .usingRecursiveComparison()
        .ignoringFields("marks")
        .isEqualTo(log.windows().all());

    var indexed = new RowIndexedLog(readTable(rows), log.config(), _ -> {});
    EventSequence last = indexed.log().windows().all().getLast();
    for (int event = last.contextCount(); event < last.getEventCount(); event += 9) {
      String cell = rows.get(indexed.getRowIndex(last, event)).split(",", -1)[2];
      assertThat(cell).startsWith("t" + last.types()[event]);
      assertThat(Arrays.copyOfRange(last.marks(), 6 * event, 6 * event + 6))
          .isEqualTo(encodeCell(log, cell));
    }
    PredictionHistories histories =
        PredictionHistories.of(readTable(rows), log.config(), null, past -> past, _ -> {});
    assertThat(histories.all().getFirst().sequence().marks()).isEqualTo(last.marks());
  }

  @Test
  void samplesMatchTypeDistributionAndRoundTrip() {
    PreprocessedLog numbers =
        fitLog(createRows(i -> i % 10 == 0 ? "" : 100 * (i % 2) + random.nextGaussian()));
    PreprocessedLog categories =
        fitLog(createRows(i -> i % 2 == 1 ? "=odd" : i % 4 == 0 ? "even" : "id" + i));
    for (PreprocessedLog log : List.of(numbers, categories)) {
      MarkEncoderSet marks = log.config().marks();
      JsonReader saved = JsonReader.parse(new JsonBuilder().put("marks", marks.json()).text());
      assertThat(MarkEncoderSet.from(saved, "marks", 2)).isEqualTo(marks);
      for (int key = 0; key < 20; key++) {
        MarkEncoderSet.Drawn sampled = marks.draw(key % 2, key);
        String written = sampled.cells().getFirst().replace("=", "'=");
        assertThat(encodeCell(log, written)).isEqualTo(sampled.features());
      }
    }
    assertThat(sampleCells(numbers, 1))
        .allMatch(cell -> Math.abs(Double.parseDouble(cell) - 100) < 3);
    assertThat(Collections.frequency(sampleCells(numbers, 0), "")).isBetween(160, 240);
    assertThat(sampleCells(categories, 1)).containsOnly("=odd");
    assertThat(Collections.frequency(sampleCells(categories, 0), "(other)")).isBetween(450, 550);
  }

  private static List<String> sampleCells(PreprocessedLog log, int type) {
    MarkEncoderSet marks = log.config().marks();
    return IntStream.range(0, 1000)
        .mapToObj(key -> marks.draw(type, key).cells().getFirst())
        .toList();
  }

  @Test
  void arrayInputMatchesFileInput() {
    double[] times = IntStream.range(0, 1000).map(i -> i / 10).asDoubleStream().toArray();
    String[] types = IntStream.range(0, 1000).mapToObj(i -> "t" + i % 2).toArray(String[]::new);
    double[] values = IntStream.range(0, 1000).mapToDouble(i -> i == 5 ? Double.NaN : i).toArray();
    EventTable log =
        LogReader.of(times, types, null, List.of(MarkColumn.ofNumbers("mark", values)))
            .withOptions(MARKED);
    assertThat(PreprocessedLog.fit(log, WINDOWS, 0, _ -> {}).windows().all())
        .usingRecursiveComparison()
        .isEqualTo(fitLog(createRows(i -> i == 5 ? "" : i)).windows().all());
    PreprocessingConfig marked = fitLog(createRows(i -> i)).config();
    assertThatThrownBy(() ->
            PreprocessedLog.apply(LogReader.of(times, types, null, List.of()), marked, _ -> {}))
        .hasMessageContaining("lacks the mark 'mark'");
  }
}
