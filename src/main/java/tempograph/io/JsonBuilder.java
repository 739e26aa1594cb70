package tempograph.io;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds a JSON object with keys in insertion order. */
public final class JsonBuilder {
  private final Map<String, Object> values = new LinkedHashMap<>();

  /** Adds a key, unless its value is null. An enum constant becomes its name in lower case. */
  public JsonBuilder put(String key, @Nullable Object value) {
    if (value != null) {
      values.put(key, toJsonValue(value));
    }
    return this;
  }

  private static Object toJsonValue(Object value) {
    // A pattern switch would generate a class at each JVM start.
    if (value instanceof JsonBuilder object) {
      return object.values;
    }
    if (value instanceof Enum<?> constant) {
      return constant.name().toLowerCase(Locale.ROOT);
    }
    return value instanceof List<?> list
        ? list.stream().map(JsonBuilder::toJsonValue).toList()
        : value;
  }

  /** The object as one line of JSON. */
  public String text() {
    return JsonReader.format(values);
  }
}
