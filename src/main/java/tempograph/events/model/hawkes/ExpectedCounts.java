package tempograph.events.model.hawkes;

import static tempograph.events.model.hawkes.TriggerKernel.ANY_SOURCE;

import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.WindowPeriod;
import tempograph.math.ArrayMath;
import tempograph.math.VectorMath;

/**
 * Integrates each type's rate over each part of the window. Exposures are summed by source before
 * the kernels apply, so the cost is that of the events plus that of the kernels.
 */
final class ExpectedCounts {
  /** An event's offspring beyond this many windows count in the part that is reached by then. */
  private static final int MAX_RESOLVED_WINDOW_COUNT = 8;

  private interface RangeConsumer {
    void acceptRange(int part, double from, double to);
  }

  private final KernelIndex kernels;
  private final TimeBasis basis;
  private final WindowPeriod period;
  private final int partCount;
  private final double[][] counts;

  private ExpectedCounts(KernelIndex kernels, WindowPeriod period, int partCount) {
    this.kernels = kernels;
    this.period = period;
    this.partCount = partCount;
    basis = kernels.basis;
    counts = new double[partCount][kernels.getTypeCount()];
  }

  /** By part and type. */
  static double[][] compute(
      KernelIndex kernels, List<EventSequence> sequences, WindowPeriod period, int partCount) {
    var expected = new ExpectedCounts(kernels, period, partCount);
    expected.addBackgrounds(sequences);
    var corpus = new EventCorpus(kernels.basis, kernels.getTypeCount(), sequences);
    for (int source = ANY_SOURCE; source < kernels.getTypeCount(); source++) {
      Arrays.stream(kernels.getOutgoing(source))
          .collect(
              Collectors.groupingBy(TriggerKernel::interval, TreeMap::new, Collectors.toList()))
          .values()
          .forEach(group -> expected.addOffspring(corpus, group));
    }
    return expected.counts;
  }

  private void addBackgrounds(List<EventSequence> sequences) {
    var durations = new double[partCount][PhaseProfile.BIN_COUNT];
    for (EventSequence sequence : sequences) {
      double start = sequence.start(sequence.contextCount());
      double wholeWindowCount =
          period.carriesHistory() ? Math.floor((sequence.end() - start) / period.length()) : 0;
      addDurations(
          start, sequence.end() - wholeWindowCount * period.length(), sequence.weight(), durations);
      if (wholeWindowCount > 0) {
        addDurations(0, period.length(), sequence.weight() * wholeWindowCount, durations);
      }
    }
    for (int part = 0; part < partCount; part++) {
      double[] binDurations = durations[part];
      double duration = ArrayMath.sum(binDurations);
      double[] cyclicDurations =
          kernels.profiles.stream()
              .mapToDouble(profile -> profile.integrateRate(binDurations))
              .toArray();
      for (int type = 0; type < kernels.getTypeCount(); type++) {
        Background background = kernels.backgrounds.get(type);
        counts[part][type] =
            background.constantRate() * duration
                + background.cyclicRate() * cyclicDurations[kernels.profileIndices[type]];
      }
    }
  }

  private void addDurations(double start, double end, double weight, double[][] durations) {
    splitRange(
        start,
        end,
        (part, from, to) -> PhaseProfile.addDuration(basis, from, to, weight, durations[part]));
  }

  /** The kernels of {@code group} have one source and interval. */
  private void addOffspring(EventCorpus corpus, List<TriggerKernel> group) {
    int[] decays =
        IntStream.range(0, basis.decays().length)
            .filter(decay ->
                group.stream().anyMatch(kernel -> kernel.offspring().decayWeights()[decay] > 0))
            .toArray();
    double maxDelay =
        Arrays.stream(decays)
            .mapToDouble(decay -> SourceHistory.MAX_DECAY_EXPONENT / basis.decays()[decay])
            .reduce(
                basis.getBinStart(
                    group.stream()
                        .mapToInt(kernel -> kernel.offspring().getEndBin())
                        .max()
                        .orElseThrow()),
                Math::max);
    var decayExposures = new double[partCount][basis.decays().length];
    List<BinExposures> binExposures =
        Stream.generate(() -> new BinExposures(basis)).limit(partCount).toList();
    for (int event : corpus.listEvents(group.getFirst().source(), group.getFirst().interval())) {
      EventSequence sequence = corpus.sequences.get(corpus.sequenceIndices[event]);
      double time = corpus.times[event];
      splitRange(
          Math.max(time, sequence.start(sequence.contextCount())),
          Math.min(time + maxDelay, sequence.end()),
          (part, from, to) -> {
            binExposures.get(part).addDelays(from - time, to - time);
            for (int decay : decays) {
              double rate = basis.decays()[decay];
              decayExposures[part][decay] +=
                  SourceHistory.computeDecayFactor(rate * (from - time))
                      - SourceHistory.computeDecayFactor(rate * (to - time));
            }
          });
    }
    for (int part = 0; part < partCount; part++) {
      double[] exposures = binExposures.get(part).computeExposures();
      for (TriggerKernel kernel : group) {
        DelayProfile offspring = kernel.offspring();
        double count = VectorMath.dot(offspring.decayWeights(), decayExposures[part]);
        for (int bin = offspring.firstBin(); bin < offspring.getEndBin(); bin++) {
          count += offspring.getBinWeight(bin) * exposures[bin];
        }
        counts[part][kernel.target()] += count;
      }
    }
  }

  private void splitRange(double start, double end, RangeConsumer consumer) {
    double width = period.length() / partCount;
    long first = (long) Math.floor(start / width);
    long last = first + (partCount == 1 ? 0 : (long) MAX_RESOLVED_WINDOW_COUNT * partCount);
    if (!period.carriesHistory()) {
      first = Math.min(first, partCount - 1);
      last = partCount - 1L;
    }
    double from = start;
    for (long index = first; from < end; index++) {
      double to = index == last ? end : Math.clamp((double) (index + 1) * width, from, end);
      consumer.acceptRange(Math.floorMod(index, partCount), from, to);
      from = to;
    }
  }
}
