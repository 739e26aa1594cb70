package tempograph.report;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Maps each name to its index in a list of distinct names. */
final class NameIndex {
  private final Map<String, Integer> indices = new HashMap<>();

  NameIndex(List<String> names) {
    names.forEach(name -> indices.put(name, indices.size()));
  }

  boolean contains(String name) {
    return indices.containsKey(name);
  }

  int getIndex(String name) {
    return Objects.requireNonNull(indices.get(name), name);
  }
}
