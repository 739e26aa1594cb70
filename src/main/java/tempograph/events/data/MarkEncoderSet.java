package tempograph.events.data;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tempograph.events.data.read.EventTable;
import tempograph.events.data.read.MarkColumn;
import tempograph.io.InputException;
import tempograph.io.JsonBuilder;
import tempograph.io.JsonReader;
import tempograph.io.TextUtils;
import tempograph.io.table.TableReader;
import tempograph.math.CounterRng;

/** Encodes all mark columns of a log as event features. Immutable. */
@SuppressWarnings("serial") // The encoders are records, which the cluster's serializer handles.
public final class MarkEncoderSet implements Serializable {
  private static final long serialVersionUID = 1;

  public static final MarkEncoderSet NONE = new MarkEncoderSet(List.of());

  /**
   * Below this ratio of text cells to numbers, in a column of many distinct numbers, text is a
   * typo.
   */
  private static final double MAX_TYPO_RATIO = 0.1;

  /**
   * The marks of a simulated event.
   *
   * @param features {@link #width()} of them, equal to those that reading the cells gives
   * @param cells one for each of {@link #columns()}
   */
  @SuppressWarnings("ArrayRecordComponent") // A sequence holds its marks as floats.
  public record Drawn(float[] features, List<String> cells) {}

  private final List<MarkEncoder> encoders;

  private final int featureCount;

  private MarkEncoderSet(List<MarkEncoder> marks) {
    this.encoders = marks;
    featureCount = marks.stream().mapToInt(MarkEncoder::getFeatureCount).sum();
  }

  /**
   * Fits the encoders to the training rows, which are grouped by type.
   *
   * @param referenceTable the log or a sample of it, which determines whether a column is numeric
   */
  public static MarkEncoderSet fit(
      EventTable eventTable,
      int[][] rowsByType,
      EventTable referenceTable,
      Consumer<String> notices) {
    boolean exactNames = eventTable.origin().options().exactNames();
    boolean storesValues = eventTable.origin().options().storeMarkValues();
    var marks = new ArrayList<MarkEncoder>();
    for (MarkColumn column : eventTable.marks()) {
      MarkEncoder encoder =
          isNumeric(requireColumn(referenceTable, column.name()))
              ? NumericMarkEncoder.fit(column, rowsByType, storesValues)
              : CategoricalMarkEncoder.fit(column, rowsByType, exactNames, storesValues);
      String description =
          encoder.getFeatureCount() > 0
              ? encoder.describe()
              : "of no use: it is constant, or never repeats";
      notices.accept(
          "The mark '%s' is %s".formatted(TextUtils.excerpt(encoder.name()), description));
      marks.add(encoder);
    }
    if (!storesValues) {
      notices.accept(
          "The model stores no mark values, so a simulation writes placeholders and rounded"
              + " numbers; `storeMarkValues` stores them");
    }
    return new MarkEncoderSet(List.copyOf(marks));
  }

  private static boolean isNumeric(MarkColumn column) {
    long textCellCount =
        IntStream.range(0, column.size()).filter(r -> !column.getCategory(r).isEmpty()).count();
    double[] numbers = column.numbers();
    return textCellCount == 0
        || (textCellCount < MAX_TYPO_RATIO * Arrays.stream(numbers).filter(Double::isFinite).count()
            && Arrays.stream(numbers)
                .distinct()
                .skip(CategoricalMarkEncoder.MAX_CATEGORY_COUNT)
                .findAny()
                .isPresent());
  }

  /** See {@link MarkEncoder#addTypes}. */
  public MarkEncoderSet addTypes(int count, int template) {
    return new MarkEncoderSet(
        encoders.stream().map(encoder -> encoder.addTypes(count, template)).toList());
  }

  /** The number of features per event. */
  public int width() {
    return featureCount;
  }

  /** The names of the columns. */
  public List<String> columns() {
    return encoders.stream().map(MarkEncoder::name).toList();
  }

  /**
   * Samples an event's marks from its type's training distribution. Deterministic in {@code key}.
   */
  public Drawn draw(int type, long key) {
    var features = new float[featureCount];
    var cells = new ArrayList<String>();
    int offset = 0;
    for (MarkEncoder encoder : encoders) {
      cells.add(encoder.sampleCell(type, CounterRng.bits(key, cells.size()), features, offset));
      offset += encoder.getFeatureCount();
    }
    return new Drawn(features, List.copyOf(cells));
  }

  /** Selects the mark columns that this set encodes. */
  List<MarkColumn> selectColumns(EventTable eventTable) {
    return columns().stream().map(name -> requireColumn(eventTable, name)).toList();
  }

  private static MarkColumn requireColumn(EventTable eventTable, String name) {
    return eventTable.marks().stream()
        .filter(column -> TableReader.key(column.name()).equals(TableReader.key(name)))
        .findFirst()
        .orElseThrow(() -> createMissingMarkError(eventTable.origin().name(), name));
  }

  public static InputException createMissingMarkError(String source, String name) {
    return new InputException(
        "%s lacks the mark '%s', which the model was trained with; add that column, even if blank"
            .formatted(source, TextUtils.excerpt(name)));
  }

  /** Returns a function from row indices to their features, in row-major order. */
  public Function<int[], float[]> createEncoder(EventTable eventTable) {
    List<MarkColumn> markColumns = selectColumns(eventTable);
    List<MarkEncoder.RowEncoder> rowEncoders =
        IntStream.range(0, encoders.size())
            .mapToObj(i -> encoders.get(i).createEncoder(markColumns.get(i)))
            .toList();
    return rows -> {
      if ((long) rows.length * featureCount > TableReader.MAX_ROW_COUNT) {
        throw new InputException(
            "a window has too many events for its marks; give a shorter `window`");
      }
      var features = new float[rows.length * featureCount];
      for (int i = 0, offset = 0;
          i < encoders.size();
          offset += encoders.get(i++).getFeatureCount()) {
        for (int event = 0; event < rows.length; event++) {
          rowEncoders.get(i).write(rows[event], features, event * featureCount + offset);
        }
      }
      return features;
    };
  }

  /** The marks for a model file; null when there are none, so that no key is written. */
  public @Nullable List<JsonBuilder> json() {
    return encoders.isEmpty() ? null : encoders.stream().map(MarkEncoder::toJson).toList();
  }

  /** Reads the result of {@link #json()} from {@code key}, which may be absent. */
  public static MarkEncoderSet from(JsonReader parent, String key, int typeCount) {
    var marks = new ArrayList<MarkEncoder>();
    for (JsonReader mark : parent.has(key) ? parent.getObjects(key) : List.<JsonReader>of()) {
      if (mark.getObjects("by_type").size() != typeCount) {
        throw new IllegalArgumentException("'by_type' has the wrong length");
      }
      marks.add(
          mark.has("centre")
              ? NumericMarkEncoder.fromJson(mark)
              : CategoricalMarkEncoder.fromJson(mark));
    }
    return new MarkEncoderSet(List.copyOf(marks));
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof MarkEncoderSet otherSet && encoders.equals(otherSet.encoders);
  }

  @Override
  public int hashCode() {
    return encoders.hashCode();
  }
}
