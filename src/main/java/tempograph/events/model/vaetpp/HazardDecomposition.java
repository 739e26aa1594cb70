package tempograph.events.model.vaetpp;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tempograph.compute.Clocks;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.neural.Architecture;
import tempograph.events.model.neural.DecoderOutputs;
import tempograph.events.model.neural.StepTracker;

/**
 * Decomposes a receiver's hazard into the effects of the latest events that it heard. An event's
 * effect is the hazard under the clocks just after it, minus that under the clocks just before it,
 * both at the present time. For a Hawkes process, that is exactly the event's term in the sum.
 */
final class HazardDecomposition implements StepTracker {
  /** A smaller edge or remaining clock weight is ignored. */
  private static final double MIN_WEIGHT = 1e-3;

  private static final int MAX_REMOVED_EVENTS = 32;

  interface Visitor {
    /** Receives the hazard just after an event and just before it. Events come newest first. */
    void visitEvent(int sender, double time, double hazardAfter, double hazardBefore);
  }

  /** A sender's event, linked to its previous one. The first is the start of the sequence. */
  private static final class Entry {
    final int sender;
    final InterEventClock clock;
    final @Nullable Entry previous;
    double cachedHazard;
    long cacheKey;

    Entry(int sender, InterEventClock clock, @Nullable Entry previous) {
      this.sender = sender;
      this.clock = clock;
      this.previous = previous;
    }
  }

  private static final Comparator<Entry> NEWEST_FIRST =
      Comparator.comparingDouble(entry -> -entry.clock.start);

  private final Architecture architecture;
  private final List<Double> meanRates;
  private final Entry[] latestEntries;
  private int initialType = EventSequence.NO_EVENT;
  private float[] graph = {};
  private long queryCount;

  /** {@code meanRates} are the hazards before a sequence's initial event, which has no clock. */
  HazardDecomposition(Architecture architecture, List<Double> meanRates) {
    this.architecture = architecture;
    this.meanRates = meanRates;
    latestEntries = new Entry[architecture.typeCount()];
  }

  @Override
  public void advance(
      double time, int eventType, DecoderOutputs outputs, int slot, float[] newGraph) {
    var clock =
        new InterEventClock(time, outputs.getDistributions(slot), architecture.componentCount());
    if (latestEntries[0] == null) {
      initialType = eventType;
      Arrays.setAll(latestEntries, sender -> new Entry(sender, clock, null));
    } else {
      latestEntries[eventType] = new Entry(eventType, clock, latestEntries[eventType]);
    }
    graph = newGraph;
  }

  /**
   * Removes the events that {@code receiver} heard one by one, for its hazard at {@code time},
   * until their edges sum to {@code maxDepth}.
   */
  void visitEvents(int receiver, double time, double maxDepth, Visitor visitor) {
    queryCount++;
    List<Entry> stack = new ArrayList<>();
    for (Entry entry : latestEntries) {
      if (getEdge(receiver, entry.sender) >= MIN_WEIGHT) {
        stack.add(entry);
      }
    }
    stack.sort(NEWEST_FIRST);
    double hazard = computeHazard(stack, receiver, time);
    double depth = 0;
    for (int count = 0; count < MAX_REMOVED_EVENTS && depth < maxDepth; count++) {
      Entry removed = stack.removeFirst();
      if (removed.previous == null) {
        if (initialType != EventSequence.NO_EVENT && getEdge(receiver, initialType) > 0.5) {
          visitor.visitEvent(initialType, removed.clock.start, hazard, meanRates.get(receiver));
        }
        return;
      }
      stack.add(removed.previous);
      stack.sort(NEWEST_FIRST);
      double hazardBefore = computeHazard(stack, receiver, time);
      visitor.visitEvent(removed.sender, removed.clock.start, hazard, hazardBefore);
      hazard = hazardBefore;
      depth += getEdge(receiver, removed.sender);
    }
  }

  /** The stick-breaking sum of {@link ClockHazards}. */
  private double computeHazard(List<Entry> stack, int receiver, double time) {
    double hazard = 0;
    double remainingWeight = 1;
    for (int rank = 0; rank < stack.size() && remainingWeight >= MIN_WEIGHT; rank++) {
      Entry entry = stack.get(rank);
      if (entry.cacheKey != queryCount) {
        double age = time - entry.clock.start;
        entry.cacheKey = queryCount;
        entry.cachedHazard =
            entry
                    .clock
                    .getMixture(receiver)
                    .computeHazard(architecture.constants().standardise(age))
                / (age * architecture.constants().logStd());
      }
      double edge = getEdge(receiver, entry.sender);
      hazard += remainingWeight * edge * entry.cachedHazard;
      remainingWeight *= 1 - edge;
    }
    return hazard;
  }

  private double getEdge(int receiver, int sender) {
    if (sender == receiver) {
      return 1;
    }
    return architecture.clocks() == Clocks.OWN
        ? 0
        : graph[receiver * latestEntries.length + sender];
  }
}
