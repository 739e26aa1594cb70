package tempograph.io.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static tempograph.io.table.CellType.NANOS_PER_SECOND;
import static tempograph.io.table.CellType.SECONDS_PER_DAY;

import dev.hardwood.Validity;
import dev.hardwood.metadata.LogicalType;
import dev.hardwood.metadata.LogicalType.DateType;
import dev.hardwood.metadata.LogicalType.DecimalType;
import dev.hardwood.metadata.LogicalType.Float16Type;
import dev.hardwood.metadata.LogicalType.IntType;
import dev.hardwood.metadata.LogicalType.IntervalType;
import dev.hardwood.metadata.LogicalType.TimeType;
import dev.hardwood.metadata.LogicalType.TimestampType;
import dev.hardwood.metadata.LogicalType.UuidType;
import dev.hardwood.metadata.PhysicalType;
import dev.hardwood.reader.BinaryValues;
import dev.hardwood.reader.ColumnReader;
import dev.hardwood.reader.LayerKind;
import dev.hardwood.schema.ColumnSchema;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.UUID;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import tempograph.io.InputException;
import tempograph.io.TextUtils;
import tempograph.io.TimestampColumn.Kind;

/** One column of one Parquet file, read forward in batches. */
final class ParquetColumn {
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;
  private static final int WHOLE_LIST = -1;
  private static final int PAST_LIST_END = -2;

  final CellType type;
  private final PhysicalType physicalType;
  private final @Nullable LogicalType logicalType;
  private final long ticksPerSecond;
  private final boolean isList;

  /** Maps the ordinal of a pandas period to the epoch seconds of its start. */
  private final @Nullable LongUnaryOperator periodDecoder;

  private final ColumnReader reader;
  private final char[] asciiBuffer = new char[64];
  private final CellView view = new CellView();
  private Validity validity = Validity.NO_NULLS;
  private long batchStart;
  private long batchEnd;

  /** The index of each record's first list element in the batch, and the end of the last. */
  private int[] listOffsets = {};

  private long currentRow = -1;

  /** The current value's index in the batch, or one of the negative constants. */
  private int valueIndex;

  /** {@code durationTicksPerSecond} is 0 unless the column's integers are durations. */
  ParquetColumn(
      ColumnReader reader,
      ColumnSchema schema,
      long durationTicksPerSecond,
      @Nullable LongUnaryOperator periodDecoder) {
    this.periodDecoder = periodDecoder;
    this.reader = reader;
    physicalType = schema.type();
    logicalType = schema.logicalType();
    ticksPerSecond =
        durationTicksPerSecond > 0 ? durationTicksPerSecond : getTicksPerSecond(logicalType);
    isList = schema.maxRepetitionLevel() > 0;
    type =
        switch (logicalType) {
          case TimestampType timestamp ->
              timestamp.isAdjustedToUTC() ? CellType.INSTANT : CellType.DATE;
          case DateType _ -> CellType.DATE;
          case TimeType _, IntervalType _ -> CellType.CLOCK;
          case DecimalType _, Float16Type _ -> CellType.NUMBER;
          case null, default ->
              switch (physicalType) {
                case INT96 -> CellType.INSTANT;
                case INT64 ->
                    periodDecoder != null
                        ? CellType.DATE
                        : durationTicksPerSecond > 0 ? CellType.CLOCK : CellType.NUMBER;
                case INT32, FLOAT, DOUBLE -> CellType.NUMBER;
                case BOOLEAN, BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> CellType.TEXT;
              };
        };
  }

  void moveTo(long row) throws IOException {
    if (row != currentRow) {
      while (row >= batchEnd) {
        nextBatch();
      }
      currentRow = row;
      valueIndex = isList ? WHOLE_LIST : (int) (row - batchStart);
    }
  }

  private void nextBatch() throws IOException {
    if (!reader.nextBatch()) {
      throw new EOFException("it ends after " + batchEnd + " rows");
    }
    validity = reader.getLeafValidity();
    for (int layer = 0; isList && layer < reader.getLayerCount(); layer++) {
      if (reader.getLayerKind(layer) == LayerKind.REPEATED) {
        listOffsets = reader.getLayerOffsets(layer);
      }
    }
    batchStart = batchEnd;
    batchEnd += reader.getRecordCount();
  }

  boolean isAtWholeList() {
    return valueIndex == WHOLE_LIST;
  }

  /** Moves to an element of the current row's list, and returns the list's length. */
  int selectElement(int index) {
    int recordIndex = (int) (currentRow - batchStart);
    int length = listOffsets[recordIndex + 1] - listOffsets[recordIndex];
    valueIndex = index < length ? listOffsets[recordIndex] + index : PAST_LIST_END;
    return length;
  }

  private boolean isNull() {
    return valueIndex == PAST_LIST_END || validity.isNull(valueIndex);
  }

  /** The current number or time; NaN when it is null or text. */
  double getValue() {
    if (type == CellType.TEXT || isNull()) {
      return Double.NaN;
    }
    if (type != CellType.NUMBER) {
      return type.computeTimeValue(getSeconds(), getNanos());
    }
    if (logicalType instanceof Float16Type) {
      return Float.float16ToFloat(getBytes().getShort());
    }
    return switch (physicalType) {
      case DOUBLE -> reader.getDoubles()[valueIndex];
      case FLOAT -> reader.getFloats()[valueIndex];
      default -> getDecimal().doubleValue();
    };
  }

  /** Formats the current cell as in a CSV file. */
  String getText() {
    if (isNull()) {
      return "";
    }
    return switch (type) {
      case TEXT -> decodeString();
      case NUMBER -> formatNumber();
      case DATE, INSTANT, CLOCK -> {
        String text = type.formatTime(getSeconds(), getNanos());
        yield logicalType instanceof DateType ? text.substring(0, text.indexOf(' ')) : text;
      }
    };
  }

  /** As {@link #getText}, but without allocation for short ASCII text. */
  CharSequence getTextView() {
    if (physicalType != PhysicalType.BYTE_ARRAY || type != CellType.TEXT || isNull()) {
      return getText();
    }
    BinaryValues values = reader.getBinaryValues();
    byte[] bytes = values.buffer(valueIndex);
    int start = values.start(valueIndex);
    int length = values.length(valueIndex);
    for (int i = 0; i < length; i++) {
      byte next = bytes[start + i];
      if (i == asciiBuffer.length || next < ' ' || (next == ' ' && (i == 0 || i == length - 1))) {
        return getText();
      }
      asciiBuffer[i] = (char) next;
    }
    return view.setRange(asciiBuffer, 0, length);
  }

  private String decodeString() {
    if (physicalType == PhysicalType.BOOLEAN) {
      return Boolean.toString(reader.getBooleans()[valueIndex]);
    }
    if (logicalType instanceof UuidType) {
      ByteBuffer bytes = getBytes().order(ByteOrder.BIG_ENDIAN);
      return new UUID(bytes.getLong(), bytes.getLong()).toString();
    }
    return TextUtils.strip(new String(reader.getBinaryValues().getBinary(valueIndex), UTF_8));
  }

  private String formatNumber() {
    if (physicalType == PhysicalType.DOUBLE
        || physicalType == PhysicalType.FLOAT
        || logicalType instanceof Float16Type) {
      double value = getValue();
      if (!Double.isFinite(value)) {
        return Double.isNaN(value) ? "" : Double.toString(value);
      }
      String digits =
          physicalType == PhysicalType.DOUBLE
              ? Double.toString(value)
              : Float.toString((float) value);
      return Kind.NUMBER.formatTime(new BigDecimal(digits));
    }
    return getDecimal().toPlainString();
  }

  /** The current integer or decimal value. */
  private BigDecimal getDecimal() {
    int scale = logicalType instanceof DecimalType decimal ? decimal.scale() : 0;
    if (physicalType != PhysicalType.INT32 && physicalType != PhysicalType.INT64) {
      return new BigDecimal(new BigInteger(reader.getBinaryValues().getBinary(valueIndex)), scale);
    }
    long unscaled = getLong();
    if (unscaled < 0 && logicalType instanceof IntType integer && !integer.isSigned()) {
      return physicalType == PhysicalType.INT32
          ? BigDecimal.valueOf(Integer.toUnsignedLong((int) unscaled))
          : new BigDecimal(Long.toUnsignedString(unscaled));
    }
    return BigDecimal.valueOf(unscaled, scale);
  }

  private long getLong() {
    return physicalType == PhysicalType.INT32
        ? reader.getInts()[valueIndex]
        : reader.getLongs()[valueIndex];
  }

  private ByteBuffer getBytes() {
    return ByteBuffer.wrap(reader.getBinaryValues().getBinary(valueIndex))
        .order(ByteOrder.LITTLE_ENDIAN);
  }

  private long getSeconds() {
    if (periodDecoder != null) {
      return periodDecoder.applyAsLong(getLong());
    }
    if (logicalType instanceof IntervalType) {
      ByteBuffer bytes = getBytes();
      if (bytes.getInt() != 0) {
        throw new InputException(
            "'%s' has an interval of months, whose length varies; write it in days"
                .formatted(reader.getColumnSchema().name()));
      }
      return bytes.getInt() * SECONDS_PER_DAY + Integer.toUnsignedLong(bytes.getInt()) / 1000;
    }
    if (physicalType == PhysicalType.INT96) {
      ByteBuffer bytes = getBytes();
      return Math.floorDiv(bytes.getLong(), NANOS_PER_SECOND)
          + (bytes.getInt() - JULIAN_DAY_OF_1970) * SECONDS_PER_DAY;
    }
    return logicalType instanceof DateType
        ? getLong() * SECONDS_PER_DAY
        : Math.floorDiv(getLong(), ticksPerSecond);
  }

  private long getNanos() {
    if (logicalType instanceof IntervalType) {
      return Integer.toUnsignedLong(getBytes().getInt(8)) % 1000 * 1_000_000;
    }
    if (physicalType == PhysicalType.INT96) {
      return Math.floorMod(getBytes().getLong(), NANOS_PER_SECOND);
    }
    return Math.floorMod(getLong(), ticksPerSecond) * (NANOS_PER_SECOND / ticksPerSecond);
  }

  private static long getTicksPerSecond(@Nullable LogicalType logicalType) {
    return switch (logicalType) {
      case TimestampType timestamp -> getTicksPerSecond(timestamp.unit());
      case TimeType time -> getTicksPerSecond(time.unit());
      case null, default -> 1;
    };
  }

  private static long getTicksPerSecond(LogicalType.TimeUnit unit) {
    return switch (unit) {
      case MILLIS -> 1000;
      case MICROS -> 1_000_000;
      case NANOS -> NANOS_PER_SECOND;
    };
  }

  void close() throws IOException {
    reader.close();
  }
}
