package tempograph.events.data;

import java.util.Arrays;

/** Recognizes Unix times and their unit by magnitude. */
public final class UnixTimes {
  /** Unix times above this are past the year 5000 as seconds, and after 1973 as milliseconds. */
  private static final double MAX_UNIX_SECONDS = 1e11;

  private static final double YEAR_1990 = 6.3e8;
  private static final double YEAR_2100 = 4.1e9;

  private UnixTimes() {}

  /** Whether all values are Unix times of one unit between 1990 and 2100. */
  public static boolean areRecent(double... times) {
    double ticksPerSecond = inferTicksPerSecond(times[0]);
    return Arrays.stream(times)
        .allMatch(t -> t / ticksPerSecond > YEAR_1990 && t / ticksPerSecond < YEAR_2100);
  }

  /** 1 for Unix seconds, 1000 for milliseconds and so on, inferred from the largest magnitude. */
  public static double inferTicksPerSecond(double... times) {
    double largest = 0;
    for (double time : times) {
      largest = Math.max(largest, Math.abs(time));
    }
    double ticks = 1;
    while (largest / ticks > MAX_UNIX_SECONDS && ticks < 1e9) {
      ticks *= 1000;
    }
    return ticks;
  }
}
