package tempograph.io;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.jr.ob.JSON;

/** A small JSON object with typed access. A missing or mistyped key is a {@link Malformed}. */
public record JsonReader(Map<?, ?> values) {
  /** JSON with an unexpected structure. Callers add the file name to the message. */
  public static final class Malformed extends RuntimeException {
    private static final long serialVersionUID = 1;

    Malformed(String message) {
      super(message);
    }
  }

  public static JsonReader parse(String text) {
    try {
      if (JSON.std.anyFrom(text) instanceof Map<?, ?> values) {
        return new JsonReader(values);
      }
      throw new Malformed("not a JSON object");
    } catch (JacksonException e) {
      throw new Malformed(e.getOriginalMessage());
    }
  }

  /** Formats maps, lists, arrays, strings and numbers as one line of JSON. Omits null values. */
  public static String format(Object value) {
    return JSON.std.asString(value);
  }

  public boolean has(String key) {
    return values.get(key) != null;
  }

  @SuppressWarnings("unchecked") // JSON keys are strings.
  public Set<String> keys() {
    return (Set<String>) values.keySet();
  }

  public String getString(String key) {
    return get(key, String.class);
  }

  public @Nullable String getOptionalString(String key) {
    return has(key) ? getString(key) : null;
  }

  /** The constant that {@link JsonBuilder} wrote under this key. */
  public <E extends Enum<E>> E getEnum(String key, Class<E> type) {
    return Enum.valueOf(type, getString(key).toUpperCase(Locale.ROOT));
  }

  public Number getNumber(String key) {
    return get(key, Number.class);
  }

  public boolean getBoolean(String key) {
    return get(key, Boolean.class);
  }

  public JsonReader getObject(String key) {
    return new JsonReader(get(key, Map.class));
  }

  public <T> List<T> getList(String key, Class<T> elementType) {
    List<?> items = get(key, List.class);
    if (!items.stream().allMatch(elementType::isInstance)) {
      throw new Malformed(
          "'" + key + "' has an element that is not a " + elementType.getSimpleName());
    }
    return items.stream().map(elementType::cast).toList();
  }

  public List<Double> getDoubles(String key) {
    return getList(key, Number.class).stream().map(Number::doubleValue).toList();
  }

  public List<JsonReader> getObjects(String key) {
    return getList(key, Map.class).stream().map(JsonReader::new).toList();
  }

  private <T> T get(String key, Class<T> type) {
    Object value = values.get(key);
    if (!type.isInstance(value)) {
      throw new Malformed("'" + key + "' is missing or not a " + type.getSimpleName());
    }
    return type.cast(value);
  }
}
