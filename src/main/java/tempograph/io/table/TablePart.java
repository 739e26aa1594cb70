package tempograph.io.table;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tempograph.io.InputException;

/** Some rows of a table, which a worker of a cluster opens with the readers of one machine. */
public sealed interface TablePart {
  /** Empty if another part reads these rows. See {@link TableReader#open(Path, List)}. */
  Optional<TableReader> open(List<String> expectedColumns);

  /** The approximate length in bytes. */
  long getSize();

  /** Whether this is a range of lines that cannot be tokenized, as when it ends inside a row. */
  default boolean isMalformedRange(List<String> expectedColumns) {
    return false;
  }

  /** Assigns all rows of a text file to its first range, and none to its other ranges. */
  default TablePart withoutTextRanges() {
    return this;
  }

  /** A whole file in memory. {@code name} must be unique among the table's parts. */
  @SuppressWarnings("ArrayRecordComponent") // Parts are never compared.
  record InMemory(String name, byte[] content) implements TablePart {
    @Override
    public Optional<TableReader> open(List<String> expectedColumns) {
      TableReader table =
          TableReader.open(Path.of(name), new ByteArrayInputStream(content), expectedColumns);
      table.rowNamePrefix = name + ":";
      return Optional.of(table);
    }

    @Override
    public long getSize() {
      return content.length;
    }
  }

  /**
   * One of {@code count} ranges of a file. The first range reads all of a file that cannot be
   * split.
   *
   * @param header the columns of a table of several files; null for a single file
   */
  record Range(
      PartFile file,
      DirectoryTable.@Nullable Header header,
      int index,
      int count,
      boolean splitsText)
      implements TablePart {
    @Override
    public Optional<TableReader> open(List<String> expectedColumns) {
      Optional<TableReader> range = openRange(expectedColumns);
      return header == null
          ? range
          : range.map(
              table -> new DirectoryTable(table.file, header, List.of(file), table, _ -> table));
    }

    private Optional<TableReader> openRange(List<String> expectedColumns) {
      TableReader table = TableFormats.openFile(file.file(), expectedColumns);
      boolean isSplit =
          count > 1
              && table.splittableSource != null
              && (splitsText || table.getSplittableBytes() == 0);
      if (!isSplit && index == 0) {
        return Optional.of(table);
      }
      try (table) {
        return isSplit ? Optional.of(table.openPart(index, count)) : Optional.empty();
      }
    }

    @Override
    public long getSize() {
      return file.size() / count;
    }

    @Override
    public boolean isMalformedRange(List<String> expectedColumns) {
      if (count == 1 || !splitsText) {
        return false;
      }
      try (TableReader table = openRange(expectedColumns).orElse(null)) {
        while (table != null && table.next()) {
          // Advancing tokenizes the row.
        }
        return false;
      } catch (InputException _) {
        return true;
      }
    }

    @Override
    public TablePart withoutTextRanges() {
      return new Range(file, header, index, count, false);
    }
  }

  /** Lists files and directories as one table, in parts of at most about {@code partBytes}. */
  static List<TablePart> split(
      List<? extends TableFile> inputs, List<String> expectedColumns, long partBytes) {
    var files = new ArrayList<PartFile>();
    for (int index = 0; index < inputs.size(); index++) {
      String prefix = ExplodedTable.formatInputPrefix(index, inputs.size());
      listFiles(inputs.get(index)).forEach(file -> files.add(file.prependToRowNames(prefix)));
    }
    DirectoryTable.Header header = null;
    if (inputs.size() > 1 || inputs.getFirst().isDirectory()) {
      try (TableReader first = TableFormats.openFile(files.getFirst().file(), expectedColumns)) {
        header = DirectoryTable.Header.of(files.getFirst(), first);
      }
    }
    var parts = new ArrayList<TablePart>();
    for (PartFile file : files) {
      int count = Math.toIntExact(Math.max(1, Math.ceilDiv(file.size(), partBytes)));
      for (int index = 0; index < count; index++) {
        parts.add(new Range(file, header, index, count, true));
      }
    }
    return parts;
  }

  private static List<PartFile> listFiles(TableFile input) {
    try {
      return input.isDirectory()
          ? DirectoryListing.listParts(input)
          : List.of(new PartFile(input, DirectoryListing.getName(input), input.getSize(), ""));
    } catch (IOException e) {
      throw InputException.unreadable(input.path(), e);
    }
  }
}
