package tempograph.events.data;

import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import tempograph.events.data.read.MarkColumn;
import tempograph.io.JsonBuilder;

/** Encodes one mark column as features, and stores its distribution for each event type. */
sealed interface MarkEncoder permits NumericMarkEncoder, CategoricalMarkEncoder {
  /**
   * The minimum number of events behind a stored statistic, unless the training split has fewer.
   */
  int MIN_EVENT_COUNT = 5;

  /** Writes a row's features into a zero-initialized array, starting at {@code offset}. */
  interface RowEncoder {
    void write(int row, float[] features, int offset);
  }

  String name();

  int getFeatureCount();

  RowEncoder createEncoder(MarkColumn column);

  /** Samples a cell for an event type, and writes its features into a zero-initialized array. */
  String sampleCell(int type, long key, float[] features, int offset);

  /** Describes the encoding, for a notice. */
  String describe();

  /**
   * This encoder with {@code count} further types, which are sampled like type {@code template}.
   */
  MarkEncoder addTypes(int count, int template);

  JsonBuilder toJson();

  static <T> List<T> appendCopies(List<T> byType, int count, int template) {
    return Stream.concat(byType.stream(), Collections.nCopies(count, byType.get(template)).stream())
        .toList();
  }
}
