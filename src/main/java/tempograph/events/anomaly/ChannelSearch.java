package tempograph.events.anomaly;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Finds one channel's significant spans by a forward search. The first pass uses the model's null
 * distribution. Each later pass widens it to the variation of the log outside the spans found so
 * far. Variation that the model lacks thus absorbs its own tail, and isolated incidents remain.
 */
final class ChannelSearch {
  private static final int MAX_PASS_COUNT = 8;

  /** The first pass lets the level of a stream of several windows differ this much. */
  private static final double INITIAL_LEVEL_VARIANCE = 0.25;

  private static final int MIN_WINDOWS_FOR_OWN_LEVEL = 2;

  private final int channel;
  private final List<CountStream> streams;
  private final double minScore;
  private final BitSet[] anomalousGaps;

  ChannelSearch(int channel, List<CountStream> streams, double minScore) {
    this.channel = channel;
    this.streams = streams;
    this.minScore = minScore;
    anomalousGaps = new BitSet[streams.size()];
    Arrays.fill(anomalousGaps, new BitSet());
  }

  List<Span> findSpans(NullModel forecast, double windowLength) {
    boolean hasLongStream =
        streams.stream()
            .anyMatch(stream ->
                stream.times()[stream.getLastPoint()] - stream.times()[0]
                    >= MIN_WINDOWS_FOR_OWN_LEVEL * windowLength);
    NullModel initial = forecast.widenLevelVariance(hasLongStream ? INITIAL_LEVEL_VARIANCE : 0);
    List<Span> spans = scanStreams(initial);
    if (!spans.isEmpty()) {
      // A large incident distorts its stream's level until it is excluded, and hides later ones.
      spans = scanStreams(initial);
    }
    for (int pass = 1; pass < MAX_PASS_COUNT; pass++) {
      BitSet[] previousGaps = anomalousGaps.clone();
      spans = scanStreams(forecast.widenTo(NullModel.estimate(listNormalStreams(), 0)));
      if (Arrays.equals(previousGaps, anomalousGaps)) {
        break;
      }
    }
    return spans;
  }

  /** The streams without the spans that were last found. */
  List<CountStream> listNormalStreams() {
    return streams.stream()
        .map(stream -> stream.removeGaps(anomalousGaps[stream.timeline()]))
        .toList();
  }

  private List<Span> scanStreams(NullModel nullModel) {
    var spans = new ArrayList<Span>();
    for (CountStream stream : streams) {
      anomalousGaps[stream.timeline()] =
          new StreamScanner(stream, anomalousGaps[stream.timeline()], nullModel, minScore)
              .findSpans(channel, spans);
    }
    return spans;
  }
}
