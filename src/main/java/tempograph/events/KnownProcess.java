package tempograph.events;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** A Hawkes process whose edges change with the interval: a log for which the answer is known. */
public final class KnownProcess {
  /**
   * Events of {@code source} in this interval, counted from 1, trigger events of {@code target}.
   */
  public record Link(int interval, String source, String target) {}

  /** An event, at a time since the start of its sequence. */
  public record Event(int sequence, double time, String type) {}

  public static final int WINDOW = 24;
  public static final int INTERVALS = 3;
  public static final List<String> TYPES = List.of("api", "cache", "database", "queue");
  public static final List<Link> LINKS =
      List.of(
          new Link(1, "api", "cache"),
          new Link(1, "cache", "database"),
          new Link(2, "api", "queue"),
          new Link(2, "database", "cache"),
          new Link(3, "queue", "database"),
          new Link(3, "database", "api"));

  private static final double BASE_RATE = 0.3;
  private static final double OFFSPRING = 0.7;
  private static final double DECAY_RATE = 6;

  /** The median of the exponential delay of every link. */
  public static final double MEDIAN_DELAY = Math.log(2) / DECAY_RATE;

  private KnownProcess() {}

  /** The events of {@code sequences} windows, in order. */
  public static List<Event> simulate(int sequences, long seed) {
    var random = new Random(seed);
    var events = new ArrayList<Event>();
    var pending = new ArrayDeque<Event>();
    for (int sequence = 1; sequence <= sequences; sequence++) {
      for (String type : TYPES) {
        for (double time = sampleExponential(random) / BASE_RATE;
            time < WINDOW;
            time += sampleExponential(random) / BASE_RATE) {
          pending.add(new Event(sequence, time, type));
        }
      }
    }
    while (!pending.isEmpty()) {
      Event parent = pending.remove();
      events.add(parent);
      int interval = 1 + (int) (parent.time * INTERVALS / WINDOW);
      for (Link link : LINKS) {
        if (link.interval != interval || !link.source.equals(parent.type)) {
          continue;
        }
        // Unit waits that fit within the mean give a Poisson number of children.
        for (double used = sampleExponential(random);
            used < OFFSPRING;
            used += sampleExponential(random)) {
          double time = parent.time + sampleExponential(random) / DECAY_RATE;
          if (time < WINDOW) {
            pending.add(new Event(parent.sequence, time, link.target));
          }
        }
      }
    }
    events.sort(Comparator.comparingInt(Event::sequence).thenComparingDouble(Event::time));
    return events;
  }

  private static double sampleExponential(Random random) {
    return -StrictMath.log(1 - random.nextDouble());
  }

  public static EventLog log(List<Event> events) {
    return EventLog.of(
        events.stream().mapToDouble(Event::time).toArray(),
        events.stream().map(Event::type).toArray(String[]::new),
        events.stream().map(event -> Integer.toString(event.sequence)).toArray(String[]::new));
  }

  public static Link linkOf(Graph.Edge edge) {
    return new Link(edge.interval(), edge.source(), edge.target());
  }

  /** The probability that a true edge has a higher probability than a false one: 1 is perfect. */
  public static double auc(Graph graph, Set<Link> truth) {
    List<Graph.Edge> real = graph.edges().stream().filter(e -> truth.contains(linkOf(e))).toList();
    List<Graph.Edge> rest = graph.edges().stream().filter(e -> !truth.contains(linkOf(e))).toList();
    double wins = 0;
    for (Graph.Edge edge : real) {
      for (Graph.Edge other : rest) {
        wins += (1 + Math.signum(edge.probability() - other.probability())) / 2;
      }
    }
    return wins / real.size() / rest.size();
  }
}
