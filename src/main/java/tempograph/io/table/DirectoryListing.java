package tempograph.io.table;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import tempograph.io.InputException;

/** Finds the part files of a table in a directory and all of its subdirectories. */
final class DirectoryListing {
  private static final Pattern PARQUET_NAME = Pattern.compile("(?i).*\\.(parquet|parq|pq)");

  /** These formats hold rows, so skipping such a file could lose events. */
  private static final Pattern ROW_FORMAT_NAME =
      Pattern.compile("(?i).*\\.(csv|tsv|jsonl|ndjson|orc|avro)(\\.\\w+)?");

  private static final Pattern AUXILIARY_NAME =
      Pattern.compile("(?i)(readme|licen[cs]e)(\\.\\w+)?|.*\\.(md|crc|md5|sha\\d+|safetensors)");

  private final Set<Path> visitedPaths = new HashSet<>();
  private final List<PartFile> files = new ArrayList<>();
  private final Set<PartFile> parquetFiles = new HashSet<>();

  private DirectoryListing() {}

  /**
   * Lists the parts by name. Beside Parquet files, only files in a row format are parts too, which
   * excludes a manifest or schema. Elsewhere all files are.
   */
  static List<PartFile> listParts(TableFile directory) {
    var listing = new DirectoryListing();
    listing.visit(directory, "");
    List<PartFile> parts =
        listing.files.stream()
            .filter(part ->
                listing.parquetFiles.isEmpty()
                    || listing.parquetFiles.contains(part)
                    || ROW_FORMAT_NAME.matcher(part.relativeName()).matches())
            .toList();
    if (parts.isEmpty()) {
      throw new InputException(directory.path() + " is a directory without table files");
    }
    return parts;
  }

  private void visit(TableFile entry, String relativeName) {
    try {
      if (!entry.isDirectory()) {
        addFile(new PartFile(entry, relativeName, entry.getSize(), relativeName + ":"));
      } else if (visitedPaths.add(entry.getRealPath())) {
        List<TableFile> children = new ArrayList<>(entry.listChildren());
        children.sort(Comparator.comparing(TableFile::path));
        for (TableFile child : children) {
          String name = getName(child);
          rejectTransactionalTable(entry, name);
          if (!isHidden(child)) {
            visit(child, relativeName.isEmpty() ? name : relativeName + "/" + name);
          }
        }
      }
    } catch (IOException e) {
      throw InputException.unreadable(entry.path(), e);
    }
  }

  private void addFile(PartFile part) throws IOException {
    String name = getName(part.file());
    // An empty file with a Parquet name is a failed write, which the reader reports.
    boolean hasParquetName = PARQUET_NAME.matcher(name).matches();
    if ((hasParquetName || (part.size() > 0 && !AUXILIARY_NAME.matcher(name).matches()))
        && visitedPaths.add(part.file().getRealPath())) {
      files.add(part);
      if (hasParquetName
          || (!ROW_FORMAT_NAME.matcher(name).matches() && hasParquetContent(part.file()))) {
        parquetFiles.add(part);
      }
    }
  }

  private static boolean hasParquetContent(TableFile file) throws IOException {
    try (InputStream raw = new BufferedInputStream(file.openAt(0));
        InputStream in = TableFormats.decompress(raw)) {
      return TableFormats.peekText(in, 4).equals(TableFormats.PARQUET_MAGIC);
    }
  }

  private static boolean isHidden(TableFile entry) {
    String name = getName(entry);
    return name.startsWith(".")
        || (name.startsWith("_") && !(PartFile.isPartition(name) && entry.isDirectory()));
  }

  /** The files of these tables also contain deleted and replaced rows. */
  private static void rejectTransactionalTable(TableFile directory, String childName) {
    String format =
        switch (childName) {
          case "_delta_log" -> "a Delta table";
          case ".hoodie" -> "a Hudi table";
          default ->
              childName.endsWith(".metadata.json") && getName(directory).equals("metadata")
                  ? "part of an Iceberg table"
                  : null;
        };
    if (format != null) {
      throw new InputException(
          "%s is %s, whose files also hold deleted rows; export it as plain Parquet"
              .formatted(directory.path(), format));
    }
  }

  static String getName(TableFile file) {
    return String.valueOf(file.path().getFileName());
  }
}
