package tempograph.io.table;

import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tempograph.io.InputException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.io.NumberInput;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;

/** Flattens JSON objects into rows. A nested object's fields are columns with dotted names. */
final class JsonRowParser {
  /** Bounds the width of a row when nested objects have keys that differ in every row. */
  private static final int MAX_NESTED_COLUMN_COUNT = 2048;

  /** The value of an object, or of a list within a list. */
  private static final Object NESTED = new Object();

  /** By column: a String, a {@link ListValue}, {@link #NESTED} or null. */
  @SuppressWarnings("ArrayRecordComponent") // A map for each row would halve the speed.
  record Row(long line, @Nullable Object[] values) {
    @Nullable Object getValue(int column) {
      return column < values.length ? values[column] : null;
    }
  }

  /** An array, or one field of an array of objects. An element may also be a Number. */
  static final class ListValue {
    private final List<@Nullable Object> elements = new ArrayList<>();

    /** The array of objects, which has the length if the last objects lack this field. */
    private final ListValue owner;

    private ListValue(@Nullable ListValue owner) {
      this.owner = owner == null ? this : owner;
    }

    int size() {
      return owner.elements.size();
    }

    @Nullable Object getElement(int index) {
      return index < elements.size() ? elements.get(index) : null;
    }

    double[] toNumbers() {
      double[] numbers = new double[size()];
      Arrays.setAll(
          numbers,
          index ->
              switch (getElement(index)) {
                case Number number -> number.doubleValue();
                case String text when !text.isBlank() ->
                    NumberInput.parseAsDouble(text, Double.NaN, true);
                case null, default -> Double.NaN;
              });
      return numbers;
    }
  }

  private final Path file;
  private final JsonParser parser;
  private final Map<String, Integer> columnIndices = new LinkedHashMap<>();

  /** The names of the objects that contain a requested column. */
  private final Set<String> requestedObjects = new HashSet<>();

  private boolean discoveringColumns = true;
  private @Nullable Object[] values = {};

  JsonRowParser(Path file, InputStream in, List<String> knownColumns) {
    this.file = file;
    knownColumns.forEach(name -> columnIndices.put(name, columnIndices.size()));
    parser =
        JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS)
            .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
            .build()
            .createParser(ObjectReadContext.empty(), in);
  }

  /** Returns the columns found so far. Later rows add none, and skip unrequested objects. */
  List<String> fixColumns() {
    discoveringColumns = false;
    return List.copyOf(columnIndices.keySet());
  }

  void requestColumn(String name) {
    for (int dot = name.indexOf('.'); dot >= 0; dot = name.indexOf('.', dot + 1)) {
      requestedObjects.add(name.substring(0, dot));
    }
  }

  /** Returns null at the end of the input. */
  @Nullable Row parseRow() {
    try {
      JsonToken token = parser.nextToken();
      while (token == JsonToken.START_ARRAY || token == JsonToken.END_ARRAY) {
        token = parser.nextToken();
      }
      if (token == null) {
        return null;
      }
      long line = parser.currentTokenLocation().getLineNr();
      if (token != JsonToken.START_OBJECT) {
        throw InputException.at(file, line, "each row should be a JSON object");
      }
      values = new Object[columnIndices.size()];
      for (String key = parser.nextName(); key != null; key = parser.nextName()) {
        parseField(key, null);
      }
      return new Row(line, values);
    } catch (JacksonIOException e) {
      throw InputException.unreadable(file, Objects.requireNonNull(e.getCause()));
    } catch (JacksonException e) {
      String cause = e.getOriginalMessage().split("[:(]", 2)[0].strip();
      throw InputException.at(file, parser.currentLocation().getLineNr(), "bad JSON: " + cause);
    }
  }

  /** {@code array} is the list whose next element contains this field, or null. */
  private void parseField(String name, @Nullable ListValue array) {
    if (discoveringColumns && columnIndices.putIfAbsent(name, columnIndices.size()) == null) {
      values = Arrays.copyOf(values, columnIndices.size());
    }
    JsonToken token = parser.nextToken();
    Object value;
    if (array != null) {
      value = parseElement(name, token, array);
    } else if (token == JsonToken.START_ARRAY) {
      var list = new ListValue(null);
      for (JsonToken next; (next = parser.nextToken()) != JsonToken.END_ARRAY; ) {
        list.elements.add(parseElement(name, next, list));
      }
      value = list;
    } else if (token == JsonToken.START_OBJECT) {
      value = parseObject(name, null);
    } else {
      value = token == JsonToken.VALUE_NULL ? null : parser.getString();
    }
    Integer column = columnIndices.get(name);
    if (column != null) {
      values[column] = array == null ? value : appendField(values[column], array, value);
    }
  }

  private static ListValue appendField(
      @Nullable Object previous, ListValue array, @Nullable Object value) {
    ListValue field = previous instanceof ListValue list ? list : new ListValue(array);
    while (field.elements.size() <= array.size()) {
      field.elements.add(null);
    }
    field.elements.set(array.size(), value);
    return field;
  }

  private @Nullable Object parseElement(String name, JsonToken token, ListValue array) {
    return switch (token) {
      case START_OBJECT -> parseObject(name, array);
      case START_ARRAY -> {
        parser.skipChildren();
        yield NESTED;
      }
      case VALUE_NULL -> null;
      case VALUE_NUMBER_INT -> parser.getNumberValue();
      case VALUE_NUMBER_FLOAT -> parser.getDoubleValue();
      default -> parser.getString();
    };
  }

  private Object parseObject(String name, @Nullable ListValue array) {
    if (!discoveringColumns && !requestedObjects.contains(name)) {
      parser.skipChildren();
      return NESTED;
    }
    for (String key = parser.nextName(); key != null; key = parser.nextName()) {
      String fieldName = name + "." + key;
      if (columnIndices.containsKey(fieldName)
          || requestedObjects.contains(fieldName)
          || (discoveringColumns && columnIndices.size() < MAX_NESTED_COLUMN_COUNT)) {
        parseField(fieldName, array);
      } else {
        parser.nextToken();
        parser.skipChildren();
      }
    }
    return NESTED;
  }

  void close() {
    try {
      parser.close();
    } catch (JacksonIOException e) {
      throw InputException.unreadable(file, Objects.requireNonNull(e.getCause()));
    }
  }
}
