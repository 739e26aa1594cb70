package tempograph.io.table;

import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tempograph.io.TextUtils;
import tempograph.io.TimestampColumn.Kind;

/** A column of a {@link MemoryTable}. Its arrays are not copied. */
@SuppressWarnings("ArrayRecordComponent") // Columns are never compared.
public sealed interface MemoryColumn {
  CellType getCellType();

  /** As {@link TableReader#getValue}. */
  double getValue(int row);

  /** As {@link TableReader#cell}. */
  String getText(int row);

  /** Floating-point numbers, with NaN for a missing one. */
  record Numbers(double[] values) implements MemoryColumn {
    @Override
    public CellType getCellType() {
      return CellType.NUMBER;
    }

    @Override
    public double getValue(int row) {
      return values[row];
    }

    @Override
    public String getText(int row) {
      double value = values[row];
      return Double.isFinite(value)
          ? Kind.NUMBER.formatTime(BigDecimal.valueOf(value))
          : Double.isNaN(value) ? "" : Double.toString(value);
    }
  }

  /** Integers, whose text keeps the digits that a double lacks. */
  final class Integers implements MemoryColumn {
    private static final int CACHE_SIZE = 1 << 12;

    private final long[] values;
    private final boolean[] isMissing;

    // A column of IDs repeats its values. The cache serves only the rows after the first
    // CACHE_SIZE, so that previewing a wide table allocates none.
    private long[] cachedValues = {};
    private @Nullable String[] cachedTexts = {};

    public Integers(long[] values, boolean[] isMissing) {
      this.values = values;
      this.isMissing = isMissing;
    }

    @Override
    public CellType getCellType() {
      return CellType.NUMBER;
    }

    @Override
    public double getValue(int row) {
      return isMissing[row] ? Double.NaN : (double) values[row];
    }

    @Override
    public String getText(int row) {
      if (isMissing[row] || row < CACHE_SIZE) {
        return isMissing[row] ? "" : Long.toString(values[row]);
      }
      if (cachedValues.length == 0) {
        cachedValues = new long[CACHE_SIZE];
        cachedTexts = new String[CACHE_SIZE];
      }
      int index = Long.hashCode(values[row]) & (CACHE_SIZE - 1);
      String text = cachedTexts[index];
      if (text == null || cachedValues[index] != values[row]) {
        text = Long.toString(values[row]);
        cachedTexts[index] = text;
        cachedValues[index] = values[row];
      }
      return text;
    }
  }

  /** Dictionary-encoded text, with a negative code for a missing cell. */
  record Texts(int[] codes, String[] dictionary) implements MemoryColumn {
    public Texts {
      dictionary = Arrays.stream(dictionary).map(TextUtils::strip).toArray(String[]::new);
    }

    @Override
    public CellType getCellType() {
      return CellType.TEXT;
    }

    @Override
    public double getValue(int row) {
      return Double.NaN;
    }

    @Override
    public String getText(int row) {
      return codes[row] < 0 ? "" : dictionary[codes[row]];
    }
  }

  /**
   * Times as NumPy stores them, with {@link Long#MIN_VALUE} for a missing one.
   *
   * @param type {@link CellType#DATE}, {@link CellType#INSTANT} or {@link CellType#CLOCK}
   * @param zone of instants, or null
   */
  record Times(long[] ticks, int ticksPerSecond, CellType type, @Nullable ZoneId zone)
      implements MemoryColumn {
    @Override
    public CellType getCellType() {
      return type;
    }

    @Override
    public double getValue(int row) {
      return ticks[row] == Long.MIN_VALUE
          ? Double.NaN
          : type.computeTimeValue(getSeconds(row), getNanos(row));
    }

    @Override
    public String getText(int row) {
      return ticks[row] == Long.MIN_VALUE ? "" : type.formatTime(getSeconds(row), getNanos(row));
    }

    /** The JIT compiler replaces a division by a constant with a much faster multiplication. */
    private long getSeconds(int row) {
      return switch (ticksPerSecond) {
        case 1_000 -> Math.floorDiv(ticks[row], 1_000L);
        case 1_000_000 -> Math.floorDiv(ticks[row], 1_000_000L);
        case 1_000_000_000 -> Math.floorDiv(ticks[row], 1_000_000_000L);
        default -> Math.floorDiv(ticks[row], ticksPerSecond);
      };
    }

    private long getNanos(int row) {
      int nanosPerTick = (int) CellType.NANOS_PER_SECOND / ticksPerSecond;
      return (ticks[row] - getSeconds(row) * ticksPerSecond) * nanosPerTick;
    }
  }
}
