package tempograph.events.anomaly;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.events.data.Timeline;

/**
 * The events of some timelines, grouped by channel. Channel {@code t} counts type {@code t}. If
 * there are several types, one more channel counts them all. Unknown types are left out.
 */
final class ChannelIndex {
  private final List<Timeline> timelines;

  /** By channel, in order of timeline and time. */
  private final List<double[]> eventTimes;

  private final List<int[]> eventTimelines;

  ChannelIndex(List<Timeline> timelines, int typeCount) {
    this.timelines = timelines;
    int channelCount = typeCount == 1 ? 1 : typeCount + 1;
    List<DoubleStream.Builder> times =
        Stream.generate(DoubleStream::builder).limit(channelCount).toList();
    List<IntStream.Builder> owners =
        Stream.generate(IntStream::builder).limit(channelCount).toList();
    for (int index = 0; index < timelines.size(); index++) {
      Timeline timeline = timelines.get(index);
      for (int event = 0; event < timeline.times().length; event++) {
        int type = timeline.types()[event];
        if (type < typeCount) {
          times.get(type).add(timeline.times()[event]);
          owners.get(type).add(index);
          if (typeCount > 1) {
            times.getLast().add(timeline.times()[event]);
            owners.getLast().add(index);
          }
        }
      }
    }
    eventTimes = times.stream().map(builder -> builder.build().toArray()).toList();
    eventTimelines = owners.stream().map(builder -> builder.build().toArray()).toList();
  }

  List<Timeline> getTimelines() {
    return timelines;
  }

  int getChannelCount() {
    return eventTimes.size();
  }

  /** The score of a span whose p-value is {@code threshold}, corrected for the number of tests. */
  double computeMinScore(double threshold) {
    double gapCount =
        eventTimes.stream().mapToDouble(times -> (double) times.length + timelines.size()).sum();
    return Math.log(StreamScanner.TESTS_PER_GAP * gapCount) - Math.log(threshold);
  }

  double[] getEventTimes(int channel) {
    return eventTimes.get(channel);
  }

  /** The timeline of each of {@link #getEventTimes}. */
  int[] getEventTimelines(int channel) {
    return eventTimelines.get(channel);
  }

  /** One stream per timeline, including the timelines without an event in {@code channel}. */
  List<CountStream> createStreams(int channel, RateProfile profile) {
    int[] owners = eventTimelines.get(channel);
    var streams = new ArrayList<CountStream>(timelines.size());
    for (int from = 0, to = 0; streams.size() < timelines.size(); from = to) {
      while (to < owners.length && owners[to] == streams.size()) {
        to++;
      }
      Timeline timeline = timelines.get(streams.size());
      var times = new double[to - from + 2];
      times[0] = timeline.start();
      System.arraycopy(eventTimes.get(channel), from, times, 1, to - from);
      times[times.length - 1] = timeline.end();
      var positions = new double[times.length];
      double origin = profile.integrate(timeline.start());
      for (int point = 1; point < times.length; point++) {
        positions[point] = Math.max(positions[point - 1], profile.integrate(times[point]) - origin);
      }
      streams.add(new CountStream(streams.size(), times, positions));
    }
    return streams;
  }
}
