package tempograph.events;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tempograph.events.KnownProcess.Event;

/** A running log in which type "a" comes once per time unit, and triggers one other type. */
record ContinuousLog(List<Event> events) {
  static final int WINDOW = 24;

  /** Windows {@code from} up to {@code to}, with exact times. */
  static ContinuousLog simulate(int sequenceCount, int from, int to, String triggered, long seed) {
    var random = new Random(seed);
    var events = new ArrayList<Event>();
    for (int sequence = 0; sequence < sequenceCount; sequence++) {
      for (double time = from * WINDOW + random.nextExponential();
          time < to * WINDOW;
          time += random.nextExponential()) {
        events.add(new Event(sequence, time, "a"));
        double later = time + 0.2 * random.nextExponential();
        if (random.nextDouble() < 0.7 && later < to * WINDOW) {
          events.add(new Event(sequence, later, triggered));
        }
      }
    }
    events.sort(Comparator.comparingDouble(Event::time));
    return new ContinuousLog(events);
  }

  /** A small model of {@code variant}, on these windows. */
  static TrainOptions createOptions(Variant variant) {
    return TrainOptions.DEFAULT
        .withWindows(WindowOptions.DEFAULT.withWindow(Integer.toString(WINDOW)))
        .withVariant(variant)
        .withHidden(8)
        .withComponents(3)
        .withEpochs(3);
  }

  ContinuousLog append(ContinuousLog other) {
    return new ContinuousLog(Stream.concat(events.stream(), other.events.stream()).toList());
  }

  ContinuousLog filter(Predicate<Event> predicate) {
    return new ContinuousLog(events.stream().filter(predicate).toList());
  }

  ContinuousLog shift(double offset) {
    return new ContinuousLog(
        events.stream()
            .map(event -> new Event(event.sequence(), event.time() + offset, event.type()))
            .toList());
  }

  int size() {
    return events.size();
  }

  EventLog toLog() {
    return KnownProcess.log(events);
  }
}
