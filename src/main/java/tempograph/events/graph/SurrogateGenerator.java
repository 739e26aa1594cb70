package tempograph.events.graph;

import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.math.CounterRng;

/**
 * Generates logs without dependence between types. In each block, all the events of a type are
 * rotated by one random amount, on a time scale that runs at the type's usual rate. That keeps the
 * cycle, each block's counts, and a type's own bursts.
 */
final class SurrogateGenerator {
  private final PermutationBlocks blocks;
  private final List<CumulativeRateProfile> rateProfiles;

  SurrogateGenerator(List<EventSequence> log, int typeCount, PermutationBlocks blocks) {
    this.blocks = blocks;
    List<DoubleStream.Builder> times =
        Stream.generate(DoubleStream::builder).limit(typeCount).toList();
    for (EventSequence sequence : log) {
      int to = blocks.countEventsToOwnEnd(sequence);
      for (int event = sequence.contextCount(); event < to; event++) {
        times.get(sequence.types()[event]).add(sequence.times()[event]);
      }
    }
    double end = log.stream().mapToDouble(blocks::getOwnEnd).max().orElseThrow();
    rateProfiles =
        times.stream()
            .map(ofType -> new CumulativeRateProfile(ofType.build().toArray(), end))
            .toList();
  }

  /** The context, and an event of a later window, keep their times. */
  EventSequence shuffle(EventSequence sequence, long key) {
    double[] shiftedTimes = sequence.times().clone();
    double start = sequence.start(sequence.contextCount());
    int to = blocks.countEventsToOwnEnd(sequence);
    for (int event = sequence.contextCount(); event < to; event++) {
      int type = sequence.types()[event];
      int block = blocks.getBlockIndex(sequence.times()[event]);
      CumulativeRateProfile profile = rateProfiles.get(type);
      double from = profile.getCount(Math.max(blocks.getStartTime(block), start));
      double width =
          profile.getCount(Math.min(blocks.getStartTime(block + 1), blocks.getOwnEnd(sequence)))
              - from;
      double shift =
          width
              * new SplittableRandom(
                      CounterRng.bits(key, (long) block * rateProfiles.size() + type))
                  .nextDouble();
      shiftedTimes[event] =
          width > 0
              ? profile.getTime(
                  from + (profile.getCount(sequence.times()[event]) - from + shift) % width)
              : sequence.times()[event];
    }
    int[] order =
        IntStream.range(0, shiftedTimes.length)
            .boxed()
            .sorted(Comparator.comparingDouble(event -> shiftedTimes[event]))
            .mapToInt(event -> event)
            .toArray();
    double previous = sequence.origin();
    for (int event : order) {
      previous = Math.max(shiftedTimes[event], Math.nextUp(previous));
      shiftedTimes[event] = previous;
    }
    return new EventSequence(
            shiftedTimes,
            sequence.types(),
            sequence.end(),
            sequence.initialType(),
            sequence.weight())
        .withMarks(sequence.marks())
        .withOrigin(sequence.origin())
        .select(order, Math.max(sequence.end(), previous), sequence.contextCount());
  }
}
