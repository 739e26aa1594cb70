package tempograph.compute.kernel.sequence;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The events of one window. Its arrays are shared, never changed.
 *
 * @param times since the window's start: after {@code origin}, strictly increasing, and at most
 *     {@code end}. A negative time belongs to an earlier window
 * @param types the type of each event, from 0
 * @param end the end of the observation; the time after the last event is scored up to here
 * @param initialType the type of a given, unscored event at {@code origin}, or {@link #NO_EVENT}
 * @param weight how many times the sequence counts; one empty sequence represents many
 * @param marks each event's further features, event by event; empty for a log without marks
 * @param contextCount the number of leading events that are only context, and whose steps are not
 *     scored
 * @param origin the start of the observation, and of the clock of each type that has no event yet
 */
@SuppressWarnings("ArrayRecordComponent") // Columns of a large log must not be boxed.
public record EventSequence(
    double[] times,
    int[] types,
    double end,
    int initialType,
    double weight,
    float[] marks,
    int contextCount,
    double origin) {
  public static final int NO_EVENT = -1;
  private static final float[] NO_MARKS = {};

  public EventSequence(double[] times, int[] types, double end, int initialType, double weight) {
    this(times, types, end, initialType, weight, NO_MARKS, 0, 0);
  }

  public EventSequence(double[] times, int[] types, double end) {
    this(times, types, end, NO_EVENT, 1);
  }

  /** The number of events, context included. */
  public int getEventCount() {
    return times.length;
  }

  /** Step 0 begins at the origin, and step {@code j} at event {@code j}. */
  public int getStepCount() {
    return times.length + 1;
  }

  public EventSequence withWeight(double newWeight) {
    return new EventSequence(
        times, types, end, initialType, newWeight, marks, contextCount, origin);
  }

  public EventSequence withMarks(float[] newMarks) {
    return new EventSequence(
        times, types, end, initialType, weight, newMarks, contextCount, origin);
  }

  public EventSequence withOrigin(double newOrigin) {
    return new EventSequence(
        times, types, end, initialType, weight, marks, contextCount, newOrigin);
  }

  /** These events, scored from step {@code newContextCount} up to {@code newEnd}. */
  public EventSequence withScoredRange(int newContextCount, double newEnd) {
    return new EventSequence(
        times, types, newEnd, initialType, weight, marks, newContextCount, origin);
  }

  /** A sequence of some of these events, in the order of {@code eventIndices}. */
  public EventSequence select(int[] eventIndices, double newEnd, int newContextCount) {
    int markCount = marks.length / Math.max(1, getEventCount());
    double[] newTimes = new double[eventIndices.length];
    int[] newTypes = new int[eventIndices.length];
    float[] newMarks = markCount == 0 ? NO_MARKS : new float[eventIndices.length * markCount];
    for (int event = 0; event < eventIndices.length; event++) {
      newTimes[event] = times[eventIndices[event]];
      newTypes[event] = types[eventIndices[event]];
      System.arraycopy(
          marks, eventIndices[event] * markCount, newMarks, event * markCount, markCount);
    }
    return new EventSequence(
        newTimes, newTypes, newEnd, initialType, weight, newMarks, newContextCount, origin);
  }

  /**
   * The events from index {@code from} on, of which those from {@code firstScored} on are scored. A
   * type's latest unscored event is always included, so that every clock is exact.
   */
  public EventSequence selectWithClocks(int from, int firstScored) {
    int[] latest = new int[Arrays.stream(types, 0, firstScored).max().orElse(0) + 1];
    Arrays.fill(latest, -1);
    for (int event = 0; event < firstScored; event++) {
      latest[types[event]] = event;
    }
    int[] indices =
        IntStream.concat(
                Arrays.stream(latest).filter(event -> event >= 0 && event < from).sorted(),
                IntStream.range(from, getEventCount()))
            .toArray();
    return select(indices, end, indices.length - (getEventCount() - firstScored));
  }

  /**
   * These events followed by those of {@code later}, whose times and end are {@code offset} later
   * here.
   */
  public EventSequence append(EventSequence later, double offset) {
    int count = getEventCount();
    double[] newTimes = Arrays.copyOf(times, count + later.getEventCount());
    int[] newTypes = Arrays.copyOf(types, newTimes.length);
    System.arraycopy(later.types, 0, newTypes, count, later.getEventCount());
    float[] newMarks = Arrays.copyOf(marks, marks.length + later.marks.length);
    System.arraycopy(later.marks, 0, newMarks, marks.length, later.marks.length);
    double previous = start(count);
    for (int event = count; event < newTimes.length; event++) {
      previous = Math.max(later.times[event - count] + offset, Math.nextUp(previous));
      newTimes[event] = previous;
    }
    double newEnd = Math.max(later.end + offset, previous);
    return new EventSequence(
        newTimes, newTypes, newEnd, initialType, weight, newMarks, contextCount, origin);
  }

  /** This sequence with {@code offset} added to all times. Rounding never makes two times equal. */
  public EventSequence shift(double offset) {
    return new EventSequence(
            new double[0],
            new int[0],
            0,
            initialType,
            weight,
            NO_MARKS,
            contextCount,
            origin + offset)
        .append(this, offset);
  }

  /** The number of events before {@code time}. */
  public int countEventsBefore(double time) {
    int found = Arrays.binarySearch(times, time);
    return found >= 0 ? found : -found - 1;
  }

  /** The weight of {@code step} in the log-likelihood. */
  public double weight(int step) {
    return step < contextCount ? 0 : weight;
  }

  /** The events that are scored, regardless of the weight. */
  public int countScoredEvents() {
    return getEventCount() - contextCount;
  }

  /** The events that are scored, times the weight. */
  public double getScoredEventCount() {
    return weight * countScoredEvents();
  }

  /** The time that is scored, times the weight. */
  public double getScoredDuration() {
    return weight * (end - start(contextCount));
  }

  /** The start time of {@code step}. */
  public double start(int step) {
    return step == 0 ? origin : times[step - 1];
  }

  /** The time from {@code step} to the next event, or to the end. */
  public double gap(int step) {
    return (step < getEventCount() ? times[step] : end) - start(step);
  }

  /** The type whose event begins {@code step}, or {@link #NO_EVENT}. */
  public int getFiredType(int step) {
    return step == 0 ? initialType : types[step - 1];
  }

  /** The type whose event ends {@code step}, or {@link #NO_EVENT}. */
  public int getNextType(int step) {
    return step < getEventCount() ? types[step] : NO_EVENT;
  }
}
