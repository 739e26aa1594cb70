package tempograph.series.persist;

import static tempograph.series.persist.MatrixTensors.getFirstDimension;
import static tempograph.series.persist.MatrixTensors.readMatrix;
import static tempograph.series.persist.MatrixTensors.toTensor;

import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import tempograph.io.DateOrder;
import tempograph.io.JsonBuilder;
import tempograph.io.JsonReader;
import tempograph.io.Safetensors;
import tempograph.io.Tensor;
import tempograph.io.TimestampColumn;
import tempograph.series.ReadOptions;
import tempograph.series.data.AlignedPanel;
import tempograph.series.data.TimeGrid;

/** Encodes and decodes a model's last rows, their time grid, and how their table was read. */
final class PanelCodec {
  /** Marks a scenario's empty cells, since every stored number is finite. */
  private static final double NOT_GIVEN = Double.MAX_VALUE;

  private PanelCodec() {}

  static void putTensors(Map<String, Tensor> tensors, AlignedPanel panel) {
    int timeCount = panel.times().length;
    tensors.put("recent.values", toTensor(panel.values()));
    tensors.put("recent.exogenous", toTensor(panel.exogenousValues()));
    tensors.put("recent.times", Tensor.of(panel.times(), timeCount));
    tensors.put(
        "recent.ticks",
        Tensor.of(Arrays.stream(panel.ticks()).asDoubleStream().toArray(), timeCount));
    var filled = new double[panel.getRowCount()][panel.series().size()];
    for (int row = 0; row < filled.length; row++) {
      BitSet mask = panel.fillMasks()[row];
      Arrays.setAll(filled[row], series -> mask.get(series) ? 1 : 0);
    }
    tensors.put("recent.filled", toTensor(filled));
    if (panel.scenario().length > 0) {
      tensors.put(
          "scenario",
          toTensor(
              Arrays.stream(panel.scenario())
                  .map(row ->
                      Arrays.stream(row)
                          .map(value -> Double.isNaN(value) ? NOT_GIVEN : value)
                          .toArray())
                  .toArray(double[][]::new)));
    }
  }

  static JsonBuilder describeReading(AlignedPanel panel, ReadOptions options) {
    return new JsonBuilder()
        .put("time", panel.timeColumns())
        .put("exogenous", panel.exogenous())
        .put("date_order", panel.dateOrder())
        .put("consecutive", options.consecutive())
        .put("id", options.id())
        .put("value", options.value())
        .put("zone", options.zone() == null ? null : options.zone().getId())
        .put("missing", options.missing())
        .put("holidays", options.holidays().stream().map(LocalDate::toString).toList());
  }

  /** The options that the stored panel does not hold. Version 1 has only the first. */
  static ReadOptions decodeReadOptions(JsonReader json) {
    return ReadOptions.DEFAULT
        .withConsecutive(json.getBoolean("consecutive"))
        .withLongFormat(json.getOptionalString("id"), json.getOptionalString("value"))
        .withZone(json.has("zone") ? ZoneId.of(json.getString("zone")) : null)
        .withMissing(json.has("missing") ? json.getDoubles("missing") : List.of())
        .withHolidays(
            json.has("holidays")
                ? json.getList("holidays", String.class).stream().map(LocalDate::parse).toList()
                : List.of());
  }

  static AlignedPanel readPanel(Path file, Safetensors stored, JsonReader description) {
    JsonReader reading = description.getObject("reading");
    List<String> series = description.getList("series", String.class);
    List<String> exogenous = reading.getList("exogenous", String.class);
    int rowCount = getFirstDimension(stored, "recent.values");
    int timeCount = Math.max(rowCount, getFirstDimension(stored, "recent.times"));
    double[] ticks = stored.getFiniteTensor("recent.ticks", timeCount).doubles();
    double[][] values = readMatrix(stored, "recent.values", rowCount, series.size());
    return new AlignedPanel(
        file.toString(),
        reading.getList("time", String.class),
        reading.has("date_order") ? reading.getEnum("date_order", DateOrder.class) : null,
        series,
        exogenous,
        readTimeGrid(description.getObject("calendar")),
        stored.getFiniteTensor("recent.times", timeCount).doubles(),
        Arrays.stream(ticks).mapToLong(Math::round).toArray(),
        values,
        readMatrix(stored, "recent.exogenous", timeCount, exogenous.size()),
        readFillMasks(stored, rowCount, series.size()),
        readScenario(stored, timeCount - rowCount, series.size()));
  }

  private static double[][] readScenario(Safetensors stored, int futureRowCount, int seriesCount) {
    if (!stored.tensors().containsKey("scenario")) {
      return new double[0][];
    }
    int rowCount = Math.min(futureRowCount, getFirstDimension(stored, "scenario"));
    double[][] scenario = readMatrix(stored, "scenario", rowCount, seriesCount);
    Arrays.stream(scenario)
        .forEach(row ->
            Arrays.setAll(row, series -> row[series] == NOT_GIVEN ? Double.NaN : row[series]));
    return scenario;
  }

  /** Version 1 has no masks. */
  private static BitSet[] readFillMasks(Safetensors stored, int rowCount, int seriesCount) {
    if (!stored.tensors().containsKey("recent.filled")) {
      return AlignedPanel.createEmptyFillMasks(rowCount);
    }
    return Arrays.stream(readMatrix(stored, "recent.filled", rowCount, seriesCount))
        .map(row ->
            IntStream.range(0, seriesCount)
                .filter(series -> row[series] != 0)
                .collect(BitSet::new, BitSet::set, BitSet::or))
        .toArray(BitSet[]::new);
  }

  static JsonBuilder describeTimeGrid(TimeGrid timeGrid) {
    TimeGrid.Session session = timeGrid.session();
    return new JsonBuilder()
        .put("kind", timeGrid.kind())
        .put("unit", timeGrid.unit())
        .put("step", timeGrid.step())
        .put("days", timeGrid.days())
        .put("origin", timeGrid.origin())
        .put("origin_tick", timeGrid.originTick())
        .put("utc", timeGrid.utc())
        .put("session_start", session == null ? null : session.start())
        .put("session_rows", session == null ? null : session.rowCount());
  }

  private static TimeGrid readTimeGrid(JsonReader json) {
    return new TimeGrid(
        json.getEnum("kind", TimestampColumn.Kind.class),
        json.getEnum("unit", TimeGrid.Unit.class),
        json.getNumber("step").doubleValue(),
        json.getNumber("days").intValue(),
        json.getNumber("origin").doubleValue(),
        json.getNumber("origin_tick").longValue(),
        json.getBoolean("utc"),
        json.has("session_rows")
            ? new TimeGrid.Session(
                json.getNumber("session_start").doubleValue(),
                json.getNumber("session_rows").intValue())
            : null);
  }
}
