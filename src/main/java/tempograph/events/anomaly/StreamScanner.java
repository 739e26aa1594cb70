package tempograph.events.anomaly;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import tempograph.events.Anomaly.Kind;
import tempograph.events.anomaly.NullModel.Level;

/**
 * Finds the significant spans of one stream. It tests spans of 1, 2, 3, 4, 6, 8, 12, ... gaps, at a
 * stride of a third to a half of their length, so the time scales follow the stream's own rate.
 */
final class StreamScanner {
  /** The number of tested spans per gap: 3 lengths at stride 1, and 2 at each doubled stride. */
  static final int TESTS_PER_GAP = 5;

  /** Two ranges are one incident if they are at most this fraction of the shorter one apart. */
  private static final double MAX_INTERRUPTION_FRACTION = 0.1;

  /**
   * A span from one point of the stream to a later one.
   *
   * @param countScore the score of its count, which locates its ends
   * @param score that score within the null model's limits, which decides significance
   */
  private record Range(Kind kind, int from, int to, double countScore, double score) {}

  private final CountStream stream;
  private final NullModel nullModel;
  private final double minScore;
  private final int lastPoint;

  /** The events and the exposure before each point, without the excluded gaps. */
  private final int[] pastCounts;

  private final double[] pastExposures;

  /** The disjoint results, by first point. */
  private final NavigableMap<Integer, Range> accepted = new TreeMap<>();

  /** {@code excludedGaps} do not count toward the stream's level. */
  StreamScanner(CountStream stream, BitSet excludedGaps, NullModel nullModel, double minScore) {
    this.stream = stream;
    this.nullModel = nullModel;
    this.minScore = minScore;
    lastPoint = stream.getLastPoint();
    pastCounts = new int[lastPoint];
    pastExposures = new double[lastPoint];
    for (int gap = 0; gap + 1 < lastPoint; gap++) {
      boolean counts = !excludedGaps.get(gap);
      pastCounts[gap + 1] = pastCounts[gap] + (counts ? 1 : 0);
      pastExposures[gap + 1] = pastExposures[gap] + (counts ? getExposure(gap, gap + 1) : 0);
    }
  }

  /** Adds disjoint spans to {@code spans}, and returns the gaps that they cover. */
  BitSet findSpans(int channel, List<Span> spans) {
    List<Range> candidates = listCandidates();
    candidates.sort(Comparator.comparingDouble(Range::countScore).reversed());
    for (Range candidate : candidates) {
      Map.Entry<Integer, Range> before = accepted.lowerEntry(candidate.to);
      int minPoint = before == null ? 0 : before.getValue().to;
      if (minPoint <= candidate.from) {
        Integer after = accepted.ceilingKey(candidate.to);
        Range refined = refineEnds(candidate, minPoint, after == null ? lastPoint : after);
        accepted.put(refined.from, refined);
      }
    }
    var coveredGaps = new BitSet();
    for (Range range : mergeNeighbors()) {
      spans.add(toSpan(channel, range));
      coveredGaps.set(range.from, range.to);
    }
    return coveredGaps;
  }

  private List<Range> listCandidates() {
    var candidates = new ArrayList<Range>();
    for (int from = 0; from < lastPoint; from++) {
      Level level = getLevel(from);
      for (int length = 1, stride = 1, to = from; to < lastPoint && from % stride == 0; ) {
        to = (int) Math.min((long) from + length, lastPoint);
        boolean dense = countAfterFirst(from, to) > level.mean() * getExposure(from, to);
        Kind kind = dense ? Kind.BURST : Kind.SILENCE;
        double countScore = computeScore(kind, from, to, level);
        if (countScore >= minScore) {
          Range range = createRange(kind, from, to, countScore, 0);
          if (range.score >= minScore) {
            candidates.add(range);
          }
        }
        length += stride;
        stride = length == 4 * stride ? 2 * stride : stride;
      }
    }
    return candidates;
  }

  /** Moves each end in turn to its best point, within the range's own length. */
  private Range refineEnds(Range range, int minPoint, int maxPoint) {
    Range best = range;
    for (Range previous = null; !best.equals(previous); ) {
      previous = best;
      int reach = best.to - best.from;
      for (int from = Math.max(minPoint, best.from - reach); from < previous.to; from++) {
        best = selectBetter(best, from, previous.to);
      }
      for (int to = best.from + 1; to <= Math.min(maxPoint, previous.to + reach); to++) {
        best = selectBetter(best, best.from, to);
      }
    }
    return best;
  }

  private Range selectBetter(Range best, int from, int to) {
    double countScore = computeScore(best.kind, from, to, getLevel(from));
    return countScore > best.countScore
        ? createRange(best.kind, from, to, countScore, best.score)
        : best;
  }

  /** {@code replacedScore} is the score of an overlapping range that this one replaces. */
  private Range createRange(Kind kind, int from, int to, double countScore, double replacedScore) {
    double limit =
        kind == Kind.BURST
            ? nullModel.limitBurstScore(
                countAfterFirst(from, to), getExposure(from, to), getLevel(from))
            : nullModel.limitSilenceScore(to - from - 1, getExposure(from, to), getLevel(from));
    return new Range(
        kind, from, to, countScore, Math.max(replacedScore, Math.min(countScore, limit)));
  }

  private List<Range> mergeNeighbors() {
    var merged = new ArrayList<Range>();
    for (Range range : accepted.values()) {
      if (!merged.isEmpty() && continuesIncident(merged.getLast(), range)) {
        Range previous = merged.removeLast();
        merged.add(
            createRange(
                range.kind,
                previous.from,
                range.to,
                computeScore(range.kind, previous.from, range.to, getLevel(previous.from)),
                Math.max(previous.score, range.score)));
      } else {
        merged.add(range);
      }
    }
    return merged;
  }

  /**
   * Whether two ranges of one kind are close, or the rate between them stays abnormal: at most half
   * of the expected rate between silences, or above the geometric mean of that and the earlier
   * burst's rate.
   */
  private boolean continuesIncident(Range earlier, Range later) {
    if (earlier.kind != later.kind) {
      return false;
    }
    double level = getLevel(earlier.from).mean();
    double count = later.from - earlier.to;
    double exposure = getExposure(earlier.to, later.from);
    double minExposure =
        Math.min(getExposure(earlier.from, earlier.to), getExposure(later.from, later.to));
    if (exposure <= MAX_INTERRUPTION_FRACTION * minExposure) {
      return true;
    }
    return earlier.kind == Kind.SILENCE
        ? 2 * count <= level * exposure
        : count * count * getExposure(earlier.from, earlier.to)
            >= level * exposure * exposure * (earlier.to - earlier.from);
  }

  private double computeScore(Kind kind, int from, int to, Level level) {
    return kind == Kind.BURST
        ? nullModel.scoreBurst(countAfterFirst(from, to), getExposure(from, to), level, minScore)
        : nullModel.scoreSilence(to - from - 1, getExposure(from, to), level, minScore);
  }

  /** The span starts at an event by construction, so that event is no evidence of a burst. */
  private int countAfterFirst(int from, int to) {
    return Math.min(to, lastPoint - 1) - from;
  }

  private Span toSpan(int channel, Range range) {
    boolean burst = range.kind == Kind.BURST;
    int from = burst ? Math.max(range.from, 1) : range.from;
    int to = burst ? Math.min(range.to, lastPoint - 1) : range.to;
    return new Span(
        stream.timeline(),
        channel,
        range.kind,
        stream.times()[from],
        stream.times()[to],
        burst ? to - from + 1 : to - from - 1,
        getLevel(range.from).mean() * getExposure(from, to),
        range.score);
  }

  private Level getLevel(int point) {
    return nullModel.estimateLevel(pastCounts[point], pastExposures[point]);
  }

  private double getExposure(int from, int to) {
    return stream.positions()[to] - stream.positions()[from];
  }
}
