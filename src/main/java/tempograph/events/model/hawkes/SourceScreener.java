package tempograph.events.model.hawkes;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Selects the types that precede a target's events more often than their share of all events
 * predicts, at some range of delays. Activity that all types share does not change those shares. An
 * instance serves one thread.
 */
final class SourceScreener {
  private static final int MAX_CANDIDATE_COUNT = 32;

  /** On a small log, this over its event count are candidates whatever their scores. */
  private static final int UNCONDITIONAL_CANDIDATE_BUDGET = 1 << 20;

  /** The fixed cost of a candidate counts as this many events of its target. */
  private static final int EVENTS_PER_FIXED_COST = 128;

  /** This over the event count is how many events of an octave are read for one target event. */
  private static final int VISIT_BUDGET = 1 << 24;

  private static final int MIN_VISITS_PER_OCTAVE = 16;
  private static final int MAX_VISITS_PER_OCTAVE = 256;

  /** Shorter delays share the first octave. */
  private static final int OCTAVE_COUNT = 16;

  private static final int MAX_RANGE_OCTAVES = 3;
  private static final int MIN_PAIR_COUNT = 3;

  /** Clusters of events inflate the scores of unrelated sources by up to this factor. */
  private static final double MAX_DISPERSION = 4;

  /**
   * A possible source.
   *
   * @param isWeak whether chance may explain its score
   */
  record Candidate(int source, boolean isWeak) {}

  private record ScoredSource(int source, double score) {}

  private final EventCorpus corpus;
  private final int visitsPerOctave;
  private final int unconditionalCount;
  private final double[] octaveEnds = new double[OCTAVE_COUNT];

  /** By source and octave. It is zero between calls. */
  private final int[] counts;

  /** By source, summed over the octaves. */
  private final long[] pairCounts;

  private final int[] seenSources;
  private int seenCount;
  private final long[] totals = new long[OCTAVE_COUNT];

  SourceScreener(EventCorpus corpus) {
    this.corpus = corpus;
    int eventCount = Math.max(corpus.times.length, 1);
    visitsPerOctave =
        Math.clamp(VISIT_BUDGET / eventCount, MIN_VISITS_PER_OCTAVE, MAX_VISITS_PER_OCTAVE);
    unconditionalCount =
        UNCONDITIONAL_CANDIDATE_BUDGET / (eventCount + EVENTS_PER_FIXED_COST * corpus.typeCount);
    Arrays.setAll(
        octaveEnds, octave -> Math.scalb(corpus.basis.getMaxDelay(), octave + 1 - OCTAVE_COUNT));
    pairCounts = new long[corpus.typeCount];
    seenSources = new int[corpus.typeCount + 1];
    counts = new int[corpus.typeCount * OCTAVE_COUNT];
  }

  /** The candidates other than {@code target}, best first. */
  List<Candidate> selectSources(int target, int[] events) {
    Arrays.fill(totals, 0);
    for (int event : events) {
      countPredecessors(event);
    }
    // About one unrelated source would pass this by chance, if its counts were Poisson.
    double minScore = Math.log(corpus.typeCount);
    List<ScoredSource> candidates = new ArrayList<>();
    for (int index = 0; index < seenCount; index++) {
      int source = seenSources[index];
      if (source != target) {
        double score =
            pairCounts[source] < MIN_PAIR_COUNT
                ? 0
                : computeScore(source, unconditionalCount > 0 ? 0 : minScore);
        if (score > minScore || (unconditionalCount > 0 && pairCounts[source] >= MIN_PAIR_COUNT)) {
          candidates.add(new ScoredSource(source, score));
        }
      }
      pairCounts[source] = 0;
      Arrays.fill(counts, source * OCTAVE_COUNT, (source + 1) * OCTAVE_COUNT, 0);
    }
    seenCount = 0;
    candidates.sort(Comparator.comparingDouble(candidate -> -candidate.score));
    return IntStream.range(0, Math.min(candidates.size(), MAX_CANDIDATE_COUNT))
        .filter(rank -> rank < unconditionalCount || candidates.get(rank).score > minScore)
        .mapToObj(rank ->
            new Candidate(
                candidates.get(rank).source,
                rank >= unconditionalCount
                    && candidates.get(rank).score < MAX_DISPERSION * minScore))
        .toList();
  }

  /** An octave with many events, as in a storm, is sampled at a fixed stride. */
  private void countPredecessors(int event) {
    double[] times = corpus.times;
    int limit = corpus.sequenceStarts[corpus.sequenceIndices[event]] - 1;
    int index = event - 1;
    for (int octave = 0; octave < OCTAVE_COUNT && index > limit; octave++) {
      double start = times[event] - octaveEnds[octave];
      if (index - visitsPerOctave > limit && times[index - visitsPerOctave] > start) {
        int end = SourceEvents.findRunEnd(times, index, limit, times[event], octaveEnds[octave]);
        int stride = Math.ceilDiv(index - end, visitsPerOctave);
        for (int other = index - event % stride; other > end; other -= stride) {
          countPair(corpus.types[other], octave);
        }
        index = end;
      } else {
        for (; index > limit && times[index] > start; index--) {
          countPair(corpus.types[index], octave);
        }
      }
    }
  }

  private void countPair(int source, int octave) {
    seenSources[seenCount] = source;
    seenCount += pairCounts[source]++ == 0 ? 1 : 0;
    counts[source * OCTAVE_COUNT + octave]++;
    totals[octave]++;
  }

  /**
   * The largest Poisson log-likelihood ratio of a range of octaves, if it exceeds {@code floor}.
   */
  private double computeScore(int source, double floor) {
    double share = (double) corpus.countEvents(source) / corpus.times.length;
    double best = floor;
    for (int first = 0; first < OCTAVE_COUNT; first++) {
      if (counts[source * OCTAVE_COUNT + first] == 0) {
        continue;
      }
      double observed = 0;
      double expected = 0;
      for (int octave = first;
          octave < Math.min(first + MAX_RANGE_OCTAVES, OCTAVE_COUNT);
          octave++) {
        observed += counts[source * OCTAVE_COUNT + octave];
        expected += share * (double) totals[octave];
        double excess = observed - expected;
        // The chi-square statistic bounds the ratio, and saves most logarithms.
        if (observed >= MIN_PAIR_COUNT && excess > 0 && excess * excess > 2 * best * expected) {
          best = Math.max(best, observed * Math.log(observed / expected) - excess);
        }
      }
    }
    return best;
  }
}
