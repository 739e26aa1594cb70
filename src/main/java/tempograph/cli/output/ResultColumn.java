package tempograph.cli.output;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tempograph.io.JsonBuilder;
import tempograph.io.OutputTimeParser;

/** Collects one column of a result in primitive arrays, which Python copies as a whole. */
public final class ResultColumn {
  private final String name;
  private final ColumnType type;
  private final DoubleStream.Builder values = DoubleStream.builder();
  private final IntStream.Builder codes = IntStream.builder();
  private final Map<String, Integer> dictionary = new LinkedHashMap<>();
  private final OutputTimeParser timeParser = new OutputTimeParser();

  ResultColumn(String name, ColumnType type) {
    this.name = name;
    this.type = type;
  }

  void addCell(@Nullable Object cell) {
    switch (type) {
      case TEXT, TEXT_OR_NUMBER ->
          codes.add(
              cell instanceof String text && !text.isEmpty()
                  ? dictionary.computeIfAbsent(text, _ -> dictionary.size())
                  : -1);
      case TIME -> values.add(cell == null ? Double.NaN : timeParser.parseTime((String) cell));
      case NUMBER, INTEGER -> values.add(cell == null ? Double.NaN : ((Number) cell).doubleValue());
      case BOOLEAN -> values.add(cell == null ? Double.NaN : (Boolean) cell ? 1 : 0);
    }
  }

  /** All but the arrays. */
  JsonBuilder describe() {
    return new JsonBuilder()
        .put("name", name)
        .put("type", type)
        .put("dictionary", new ArrayList<>(dictionary.keySet()))
        .put("time_kind", timeParser.getKind())
        .put("has_offsets", timeParser.hasOffsets());
  }

  /** For text: each row's index in the dictionary, or -1 for a blank. Call it once. */
  public int[] takeCodes() {
    return codes.build().toArray();
  }

  /** For the other types: each row's value, or NaN for a blank. Call it once. */
  public double[] takeValues() {
    return values.build().toArray();
  }
}
