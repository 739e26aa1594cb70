package tempograph.events.data.read;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tempograph.io.InputException;
import tempograph.io.TimestampColumn;

/** Concatenates parts of one log. */
public final class EventTableConcatenator {
  private EventTableConcatenator() {}

  /** The rows of all the parts. Names that no row has are dropped, except those of types. */
  public static EventTable concatenate(List<EventTable> parts) {
    EventTable first = parts.getFirst();
    boolean exactNames = first.origin().options().exactNames();
    List<MarkColumn> marks =
        IntStream.range(0, first.marks().size())
            .mapToObj(i -> concatenateMarks(parts, i, exactNames))
            .toList();
    // All parts use the same type codes.
    int[] types =
        parts.stream().flatMapToInt(part -> Arrays.stream(part.types().codes())).toArray();
    return new EventTable(
        first.origin(),
        concatenateTimes(parts),
        new CategoricalColumn(types, first.types().names()),
        first.sequences() == null
            ? null
            : concatenateCategories(parts, EventTable::sequences, exactNames),
        marks,
        0);
  }

  private static TimestampColumn concatenateTimes(List<EventTable> parts) {
    for (EventTable part : parts) {
      if (part.times().kind() != parts.getFirst().times().kind()) {
        throw new InputException(
            part.origin().name()
                + " mixes numbers, dates or times of day; write all times the same way");
      }
    }
    return TimestampColumn.concatenate(parts.stream().map(EventTable::times).toList());
  }

  private static MarkColumn concatenateMarks(
      List<EventTable> parts, int index, boolean exactNames) {
    List<MarkColumn> markColumns = parts.stream().map(part -> part.marks().get(index)).toList();
    double[] numbers =
        markColumns.stream().allMatch(column -> column.numbers().length == 0)
            ? new double[0]
            : parts.stream()
                .flatMapToDouble(part ->
                    IntStream.range(0, part.size()).mapToDouble(part.marks().get(index)::getNumber))
                .toArray();
    Optional<MarkColumn> categorical =
        markColumns.stream().filter(column -> column.categories() != null).findFirst();
    return new MarkColumn(
        markColumns.getFirst().name(),
        numbers,
        categorical.isEmpty()
            ? null
            : concatenateCategories(
                parts, part -> part.marks().get(index).categories(), exactNames),
        categorical.map(MarkColumn::firstCategoryLocation).orElse(""));
  }

  /** A part without the column contributes blank cells. */
  private static CategoricalColumn concatenateCategories(
      List<EventTable> parts,
      Function<EventTable, @Nullable CategoricalColumn> column,
      boolean exactNames) {
    var builder = new CategoricalColumnBuilder(exactNames);
    for (EventTable part : parts) {
      CategoricalColumn categories = column.apply(part);
      for (int row = 0; row < part.size(); row++) {
        builder.add(categories == null ? "" : categories.names().get(categories.codes()[row]));
      }
    }
    return builder.finish(_ -> {});
  }
}
