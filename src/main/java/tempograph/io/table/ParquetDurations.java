package tempograph.io.table;

import dev.hardwood.metadata.PhysicalType;
import dev.hardwood.schema.ColumnSchema;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.flatbuf.Duration;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Type;
import org.jspecify.annotations.Nullable;
import tempograph.io.JsonReader;

/** Parquet stores a duration as a plain integer. Its unit is in the writer's footer metadata. */
final class ParquetDurations {
  /** In the order of Arrow's time units. Each is a thousandth of the previous one. */
  private static final List<String> UNITS = List.of("s", "ms", "us", "ns");

  private static final int NO_UNIT = -1;
  private static final int CONTINUATION_MARKER = -1;

  private ParquetDurations() {}

  /** The ticks per second of a column of durations, and 0 for any other column. */
  static long findTicksPerSecond(String name, ColumnSchema column, Map<String, String> metadata) {
    if (column.type() != PhysicalType.INT64 || column.logicalType() != null) {
      return 0;
    }
    var units = new HashMap<String, Integer>();
    String arrow = metadata.getOrDefault("ARROW:schema", "");
    String pandas = metadata.getOrDefault("pandas", "");
    String spark = metadata.getOrDefault("org.apache.spark.sql.parquet.row.metadata", "");
    if (!arrow.isEmpty()) {
      addArrowUnits(arrow, units);
    } else if (pandas.contains("timedelta64")) {
      for (JsonReader field : JsonReader.parse(pandas).getObjects("columns")) {
        String unit = field.getString("numpy_type").replaceFirst("timedelta64\\[(\\w+)]", "$1");
        units.put(String.valueOf(field.values().get("field_name")), UNITS.indexOf(unit));
      }
    } else if (spark.contains("interval")) {
      addSparkUnits(JsonReader.parse(spark).values(), "", units);
    }
    int unit = units.getOrDefault(name, NO_UNIT);
    return unit == NO_UNIT ? 0 : Math.powExact(1000L, unit);
  }

  /** Spark stores a day-time interval in microseconds, and other intervals in 32 bits. */
  private static void addSparkUnits(
      @Nullable Object type, String name, Map<String, Integer> units) {
    if (type instanceof String typeName && typeName.startsWith("interval")) {
      units.put(name, UNITS.indexOf("us"));
    } else if (type instanceof Map<?, ?> struct && struct.containsKey("fields")) {
      for (JsonReader field : new JsonReader(struct).getObjects("fields")) {
        String prefix = name.isEmpty() ? "" : name + ".";
        addSparkUnits(field.values().get("type"), prefix + field.getString("name"), units);
      }
    } else if (type instanceof Map<?, ?> array) {
      addSparkUnits(array.get("elementType"), name, units);
    }
  }

  private static void addArrowUnits(String base64, Map<String, Integer> units) {
    ByteBuffer message =
        ByteBuffer.wrap(Base64.getDecoder().decode(base64)).order(ByteOrder.LITTLE_ENDIAN);
    // The message follows its length, which writers since Arrow 0.15 prefix with a marker.
    message.position(message.getInt(0) == CONTINUATION_MARKER ? 8 : 4);
    var schema = (Schema) Message.getRootAsMessage(message).header(new Schema());
    for (int index = 0; index < schema.fieldsLength(); index++) {
      addArrowUnits(schema.fields(index), schema.fields(index).name(), units);
    }
  }

  private static void addArrowUnits(Field field, String name, Map<String, Integer> units) {
    if (field.typeType() == Type.Duration) {
      units.put(name, (int) ((Duration) field.type(new Duration())).unit());
    }
    for (int index = 0; index < field.childrenLength(); index++) {
      Field child = field.children(index);
      addArrowUnits(
          child, field.typeType() == Type.Struct_ ? name + "." + child.name() : name, units);
    }
  }
}
