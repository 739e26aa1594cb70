package tempograph.events;

import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import tempograph.events.data.DurationOption;
import tempograph.events.data.WindowSpec;

/**
 * How a log is cut into sequences. Start from {@link #DEFAULT}; a null is chosen from the log.
 *
 * @param window {@code day}, {@code week}, hours such as {@code 08:00-23:00}, a duration such as
 *     {@code 90m}, a number in the log's own unit, or {@code sequence} for one window per sequence
 *     name
 * @param intervals how many equal parts of the window get a graph of their own
 * @param unit the unit of scores; for plain numbers it only names the unit that they are in
 * @param zone whose wall clock the windows follow; UTC by default
 * @param resolution the step to which times were rounded, as a duration or a number
 * @param split null means by time for a dated log, and at random for any other and in a comparison
 */
public record WindowOptions(
    @Nullable String window,
    @Nullable Integer intervals,
    @Nullable Unit unit,
    @Nullable ZoneId zone,
    @Nullable String resolution,
    @Nullable Split split) {
  public static final WindowOptions DEFAULT = new WindowOptions(null, null, null, null, null, null);

  public WindowOptions {
    if (window != null && !WindowSpec.isWholeSequence(window)) {
      WindowSpec.parse(window);
    }
    if (intervals != null) {
      Limits.check("`intervals`", intervals, Limits.INTERVALS);
    }
    if (resolution != null) {
      DurationOption.parseResolution(resolution);
    }
  }

  public WindowOptions withWindow(String text) {
    return new WindowOptions(text, intervals, unit, zone, resolution, split);
  }

  public WindowOptions withIntervals(int count) {
    return new WindowOptions(window, count, unit, zone, resolution, split);
  }

  public WindowOptions withUnit(Unit newUnit) {
    return new WindowOptions(window, intervals, newUnit, zone, resolution, split);
  }

  public WindowOptions withZone(ZoneId newZone) {
    return new WindowOptions(window, intervals, unit, newZone, resolution, split);
  }

  public WindowOptions withResolution(String text) {
    return new WindowOptions(window, intervals, unit, zone, text, split);
  }

  public WindowOptions withSplit(Split rule) {
    return new WindowOptions(window, intervals, unit, zone, resolution, rule);
  }
}
