package tempograph.events.data.read;

import static tempograph.events.data.DurationOption.DAY;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntPredicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import tempograph.events.ReadOptions;
import tempograph.events.data.UnixTimes;
import tempograph.io.InputException;
import tempograph.io.NumericDateFormat;
import tempograph.io.TextUtils;
import tempograph.io.TimestampColumn;
import tempograph.io.TimestampColumn.Kind;

/**
 * Detects a few times far from all others, such as 1970-01-01 from an unset clock. The gap would be
 * scored as observed time without events. Both inputs of the check can be merged across shards.
 */
public final class TimeOutlierDetector {
  private static final int BIN_COUNT = 256;
  private static final double YEAR = 365.25 * DAY;

  /**
   * Times are outliers if they are at most {@code maxFraction} of the log, and the gap to them
   * exceeds both {@code minGapSeconds} and {@code minGapRatio} times the span of the others.
   */
  private record Criterion(double minGapSeconds, double minGapRatio, double maxFraction) {}

  private static final List<Criterion> CALENDAR_CRITERIA =
      List.of(
          new Criterion(YEAR / 2, 5, 0.02),
          new Criterion(5 * YEAR, 5, 1 / 3.0),
          new Criterion(10 * YEAR, 1, 0.01));

  /** Plain numbers have no absolute scale, and may have heavy tails. */
  private static final List<Criterion> NUMBER_CRITERIA = List.of(new Criterion(0, 100, 0.01));

  /**
   * The earliest or the latest time of a log.
   *
   * @param description the start of an error message, with the location and the time
   */
  public record Extreme(double time, String description) {}

  /** The extremes of a log. */
  public record Extent(Kind kind, Extreme earliest, Extreme latest) {
    /** At least one row must match {@code isSelected}. */
    static Extent of(TimestampColumn times, IntPredicate isSelected, RowLocations locations) {
      double[] values = times.values();
      int first = IntStream.range(0, values.length).filter(isSelected).findFirst().orElseThrow();
      int last = first;
      for (int row = first; row < values.length; row++) {
        if (values[row] < values[first] && isSelected.test(row)) {
          first = row;
        } else if (values[row] > values[last] && isSelected.test(row)) {
          last = row;
        }
      }
      return new Extent(
          times.kind(), describeRow(times, first, locations), describeRow(times, last, locations));
    }

    private static Extreme describeRow(TimestampColumn times, int row, RowLocations locations) {
      InputException error = locations.createError(row, "the time " + times.formatLocalTime(row));
      return new Extreme(times.values()[row], String.valueOf(error.getMessage()));
    }

    public Extent merge(Extent other) {
      return new Extent(
          kind,
          other.earliest.time < earliest.time ? other.earliest : earliest,
          other.latest.time > latest.time ? other.latest : latest);
    }
  }

  /** The number and the range of the times in each of the equal bins of an {@link Extent}. */
  @SuppressWarnings("ArrayRecordComponent") // It is only merged and searched.
  public record Histogram(long[] counts, double[] minima, double[] maxima) {
    static Histogram of(double[] times, Extent extent) {
      var histogram =
          new Histogram(new long[BIN_COUNT], new double[BIN_COUNT], new double[BIN_COUNT]);
      Arrays.fill(histogram.minima, Double.POSITIVE_INFINITY);
      Arrays.fill(histogram.maxima, Double.NEGATIVE_INFINITY);
      double start = extent.earliest.time;
      double binsPerUnit = BIN_COUNT / (extent.latest.time - start);
      for (double time : times) {
        histogram.add(Math.min((int) ((time - start) * binsPerUnit), BIN_COUNT - 1), 1, time, time);
      }
      return histogram;
    }

    private void add(int bin, long count, double minimum, double maximum) {
      counts[bin] += count;
      minima[bin] = minimum < minima[bin] ? minimum : minima[bin];
      maxima[bin] = maximum > maxima[bin] ? maximum : maxima[bin];
    }

    public Histogram merge(Histogram other) {
      var sum = new Histogram(counts.clone(), minima.clone(), maxima.clone());
      for (int bin = 0; bin < BIN_COUNT; bin++) {
        sum.add(bin, other.counts[bin], other.minima[bin], other.maxima[bin]);
      }
      return sum;
    }
  }

  /** The range of the times that may be no outliers, and the nearest times outside it, if any. */
  private record Candidate(double before, double start, double end, double after) {
    double getGap() {
      return Math.min(start - before, after - end);
    }

    /** Empty unless the range is one of dates in digits or of Unix times. */
    Optional<Candidate> convertToSeconds() {
      Optional<NumericDateFormat> format = NumericDateDetector.findDigitFormat(start);
      if (format.isEmpty() && !UnixTimes.areRecent(start, end)) {
        return Optional.empty();
      }
      double ticksPerSecond = UnixTimes.inferTicksPerSecond(start);
      DoubleUnaryOperator toSeconds =
          time ->
              format.isEmpty()
                  ? time / ticksPerSecond
                  : format.get().matches(time)
                      ? format.get().toEpochSeconds(time)
                      : Math.copySign(Double.POSITIVE_INFINITY, time - start);
      double[] seconds = DoubleStream.of(before, start, end, after).map(toSeconds).toArray();
      return Optional.of(new Candidate(seconds[0], seconds[1], seconds[2], seconds[3]));
    }
  }

  private TimeOutlierDetector() {}

  /** Throws if the log has outliers on a side that {@code options} sets no limit for. */
  public static void check(Extent extent, Histogram histogram, ReadOptions options) {
    int[] bins = IntStream.range(0, BIN_COUNT).filter(bin -> histogram.counts[bin] > 0).toArray();
    // A placeholder such as 1970-01-01 counts once, however many rows have it.
    var cumulativeWeights = new double[bins.length + 1];
    for (int index = 0; index < bins.length; index++) {
      int bin = bins[index];
      boolean singleTime = histogram.minima[bin] == histogram.maxima[bin];
      cumulativeWeights[index + 1] =
          cumulativeWeights[index] + (singleTime ? 1 : (double) histogram.counts[bin]);
    }
    // Each run of occupied bins is a candidate for the times that are not outliers.
    for (int first = 0; first < bins.length; first++) {
      for (int last = bins.length - 1; last >= first; last--) {
        double start = histogram.minima[bins[first]];
        double end = histogram.maxima[bins[last]];
        double before = first == 0 ? Double.NEGATIVE_INFINITY : histogram.maxima[bins[first - 1]];
        double after =
            last == bins.length - 1 ? Double.POSITIVE_INFINITY : histogram.minima[bins[last + 1]];
        var candidate = new Candidate(before, start, end, after);
        double outlierFraction =
            1
                - (cumulativeWeights[last + 1] - cumulativeWeights[first])
                    / cumulativeWeights[bins.length];
        boolean early = first > 0 && options.from() == null;
        boolean late = last < bins.length - 1 && options.to() == null;
        if ((early || late)
            && candidate.getGap() > end - start
            && meetsCriterion(extent.kind, candidate, outlierFraction)) {
          long outlierCount =
              Arrays.stream(bins, early ? 0 : last + 1, early ? first : bins.length)
                  .mapToLong(bin -> histogram.counts[bin])
                  .sum();
          throw createError(extent, early, early ? start : end, outlierCount);
        }
      }
    }
  }

  private static boolean meetsCriterion(Kind kind, Candidate candidate, double outlierFraction) {
    Optional<Candidate> inSeconds =
        kind == Kind.NUMBER ? candidate.convertToSeconds() : Optional.of(candidate);
    Candidate measured = inSeconds.orElse(candidate);
    double span = measured.end - measured.start;
    return (inSeconds.isPresent() ? CALENDAR_CRITERIA : NUMBER_CRITERIA)
        .stream()
            .anyMatch(criterion ->
                measured.getGap() > Math.max(criterion.minGapSeconds, criterion.minGapRatio * span)
                    && outlierFraction <= criterion.maxFraction);
  }

  /** {@code limit} is the nearest time that is not an outlier. */
  private static InputException createError(
      Extent extent, boolean early, double limit, long outlierCount) {
    // The margin of a day covers any difference between UTC and the local time.
    String suggestion =
        extent.kind == Kind.DATE
            ? LocalDate.ofEpochDay((long) Math.floor(limit / DAY) + (early ? -1 : 1)).toString()
            : extent.kind.formatTime(BigDecimal.valueOf(limit));
    return new InputException(
        """
        %1$s is far %2$s the rest of the log, and the gap would count as time without events. Leave \
        out %3$s with %4$s %5$s; or, if the time is right, give a %4$s that includes it\
        """
            .formatted(
                (early ? extent.earliest : extent.latest).description,
                early ? "before" : "after",
                TextUtils.formatCount(outlierCount, "such event"),
                early ? "`from`" : "`to`",
                suggestion));
  }
}
