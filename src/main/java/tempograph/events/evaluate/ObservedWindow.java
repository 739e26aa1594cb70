package tempograph.events.evaluate;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.data.PreprocessedLog;
import tempograph.events.data.WindowLocation;

/**
 * A window to score, with the number of empty windows before it. A log shows a sequence only from
 * its first window with events to its last, so those two are known not to be empty.
 *
 * @param emptyWindowCount the empty windows right before it, or {@link #UNKNOWN} for a sequence's
 *     first
 * @param candidateWindowCount the windows in which its first event could have come, from the first
 *     of those empty ones on; 0 if it could have come in no other window
 */
public record ObservedWindow(
    EventSequence sequence, long emptyWindowCount, long candidateWindowCount) {
  public static final long UNKNOWN = -1;

  /** A window that is in the log only because it has events. */
  public static ObservedWindow createIsolated(EventSequence sequence) {
    return new ObservedWindow(sequence, UNKNOWN, 0);
  }

  /** Some of a log's windows. The empty windows before each are taken from the whole log. */
  public static List<ObservedWindow> listWindows(
      PreprocessedLog log, List<EventSequence> selected) {
    Function<EventSequence, Optional<WindowLocation>> locator = log.locations();
    List<EventSequence> occupied =
        log.windows().all().stream().filter(all -> all.getEventCount() > 0).toList();
    List<WindowLocation> locations =
        occupied.stream().map(locator).map(Optional::orElseThrow).toList();
    var byWindow = new IdentityHashMap<double[], ObservedWindow>();
    long last = locations.getLast().window();
    for (int i = locations.size() - 1; i > 0; i--) {
      long window = locations.get(i).window();
      long previous = locations.get(i - 1).window();
      if (Objects.equals(locations.get(i - 1).name(), locations.get(i).name())) {
        long candidateWindowCount = window == last ? 0 : last - previous - 1;
        byWindow.put(
            occupied.get(i).times(),
            new ObservedWindow(occupied.get(i), window - previous - 1, candidateWindowCount));
      } else {
        last = previous;
      }
    }
    return selected.stream()
        .map(window -> {
          ObservedWindow whole = byWindow.getOrDefault(window.times(), createIsolated(window));
          return new ObservedWindow(window, whole.emptyWindowCount, whole.candidateWindowCount);
        })
        .toList();
  }

  /**
   * The cumulative hazard up to the first event, as a unit exponential under the true model.
   *
   * @param elapsedHazard the cumulative hazard in this window up to that event
   * @param emptyWindowHazard the cumulative hazard of a window that stays empty
   */
  double rescaleFirstEvent(double elapsedHazard, double emptyWindowHazard) {
    return candidateWindowCount == 0
        ? rescaleTruncated(elapsedHazard, emptyWindowHazard)
        : rescaleTruncated(
            computeHazardSincePreviousEvent(elapsedHazard, emptyWindowHazard),
            candidateWindowCount * emptyWindowHazard);
  }

  /** The same, but from the past alone, so that later events do not change it. */
  double computeHazardSincePreviousEvent(double elapsedHazard, double emptyWindowHazard) {
    return emptyWindowCount == UNKNOWN
        ? rescaleTruncated(elapsedHazard, emptyWindowHazard)
        : elapsedHazard + (emptyWindowCount > 0 ? emptyWindowCount * emptyWindowHazard : 0);
  }

  /** Rescales a cumulative hazard that is known to be at most {@code maxHazard}. */
  private static double rescaleTruncated(double cumulativeHazard, double maxHazard) {
    // Computes -log((S(cumulativeHazard) - S(maxHazard)) / (1 - S(maxHazard))) stably.
    double conditionalSurvival = Math.expm1(cumulativeHazard - maxHazard) / Math.expm1(-maxHazard);
    // An event at the window's very end must not give an infinite result.
    return cumulativeHazard
        - Math.log(conditionalSurvival > Math.ulp(1.0) ? conditionalSurvival : Math.ulp(1.0));
  }
}
