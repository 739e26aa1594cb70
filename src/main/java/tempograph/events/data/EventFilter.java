package tempograph.events.data;

import java.util.BitSet;
import java.util.List;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.data.WindowedLog.Occupied;

/**
 * A Bloom filter, with one hash function, of the events of one training run. It matches all of
 * them, and about one in eight of all other possible events. So it recognizes a stretch of the
 * training log, but the log cannot be recovered from it. The bits are never modified.
 *
 * @param size the number of positions. Only the first {@link #MAX_STORED_BITS} are stored, so the
 *     filter of a larger log tests a sample of the events
 * @param from the earliest time of its events, in the log's unit
 * @param until the latest
 */
public record EventFilter(long size, BitSet bits, double from, double until) {
  private static final int BITS_PER_EVENT = 8;
  private static final int MAX_STORED_BITS = 1 << 25;

  /** {@code logEventCount} sets the size, so that the filters of a log's shards can be merged. */
  public static EventFilter of(
      List<Occupied> windows, long logEventCount, PreprocessingConfig config) {
    long size = Math.clamp(BITS_PER_EVENT * logEventCount, Long.SIZE, Integer.MAX_VALUE);
    var bits = new BitSet();
    double from = Double.POSITIVE_INFINITY;
    double until = Double.NEGATIVE_INFINITY;
    for (Occupied window : windows) {
      for (int hash : window.eventHashes()) {
        int position = computePosition(hash, size);
        if (position < MAX_STORED_BITS) {
          bits.set(position);
        }
      }
      from = Math.min(from, window.getOwnEventTime(0, config));
      EventSequence events = window.sequence();
      until =
          Math.max(
              until, window.start() + events.start(events.getEventCount()) * config.getUnitSize());
    }
    // The same time is rounded differently in a log that begins in another window.
    double tolerance = windows.isEmpty() ? 0 : 16 * Math.ulp(Math.abs(from) + Math.abs(until));
    return new EventFilter(size, bits, from - tolerance, until + tolerance);
  }

  public EventFilter merge(EventFilter other) {
    var union = (BitSet) bits.clone();
    union.or(other.bits);
    return new EventFilter(size, union, Math.min(from, other.from), Math.max(until, other.until));
  }

  /** Whether the position of {@code hash} is stored. */
  boolean canTest(int hash) {
    return computePosition(hash, size) < MAX_STORED_BITS;
  }

  boolean matches(int hash) {
    return bits.get(computePosition(hash, size));
  }

  double computeFalsePositiveRate() {
    return (double) bits.cardinality() / (double) Math.min(size, MAX_STORED_BITS);
  }

  private static int computePosition(int hash, long size) {
    return (int) ((Integer.toUnsignedLong(hash) * size) >>> Integer.SIZE);
  }
}
