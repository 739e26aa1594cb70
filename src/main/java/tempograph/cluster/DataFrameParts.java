package tempograph.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import tempograph.io.table.TablePart;
import tempograph.io.table.TableReader;

/** Converts a DataFrame to JSON Lines, whose cells read as those of its Parquet file do. */
final class DataFrameParts {
  private static final Map<String, String> JSON_FORMATS =
      Map.of(
          "ignoreNullFields", "false",
          "timeZone", "UTC",
          "timestampFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
          "timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSS");

  private DataFrameParts() {}

  /** Only the columns that are or contain one of {@code columns} keep their values. */
  static JavaRDD<TablePart> split(Dataset<Row> frame, List<String> columns) {
    List<String> keys = columns.stream().map(name -> TableReader.key(name) + ".").toList();
    Column row =
        createStruct(
            frame.schema(),
            field ->
                // Every name stays, for the message about a column that is missing.
                keys.stream().anyMatch(key -> key.startsWith(TableReader.key(field.name()) + "."))
                    ? normalize(
                        frame.col("`" + field.name().replace("`", "``") + "`"), field.dataType())
                    : functions.lit(null).cast("string"));
    return frame
        .select(functions.to_json(row, JSON_FORMATS))
        .javaRDD()
        .mapPartitionsWithIndex(PartIterator::new, false);
  }

  private static Column createStruct(StructType type, Function<StructField, Column> cells) {
    return functions.struct(
        Arrays.stream(type.fields())
            .map(field -> cells.apply(field).as(field.name()))
            .toArray(Column[]::new));
  }

  /** Spark's JSON has Base64 for bytes, a string for NaN, and an SQL literal for a duration. */
  private static Column normalize(Column cell, DataType type) {
    return switch (type) {
      case BinaryType _ -> cell.cast("string");
      case DoubleType _, FloatType _ -> functions.when(functions.not(cell.isNaN()), cell);
      case DayTimeIntervalType _ ->
          functions.regexp_replace(
              cell.cast("interval day to second").cast("string"),
              ".*'(\\S+) (.*)'.*",
              "$1 days $2");
      case ArrayType array ->
          functions.transform(cell, element -> normalize(element, array.elementType()));
      case StructType struct ->
          createStruct(struct, field -> normalize(cell.getField(field.name()), field.dataType()));
      default -> cell;
    };
  }

  private static final class PartIterator implements Iterator<TablePart> {
    private final int partitionIndex;
    private final Iterator<Row> rows;
    private int partCount;

    PartIterator(int partitionIndex, Iterator<Row> rows) {
      this.partitionIndex = partitionIndex;
      this.rows = rows;
    }

    @Override
    public boolean hasNext() {
      return rows.hasNext();
    }

    @Override
    public TablePart next() {
      var lines = new StringBuilder();
      do {
        lines.append(rows.next().getString(0)).append('\n');
      } while (rows.hasNext() && lines.length() < SparkCluster.PART_BYTES);
      return new TablePart.InMemory(
          "part %d.%d of the DataFrame".formatted(partitionIndex, partCount++),
          lines.toString().getBytes(UTF_8));
    }
  }
}
