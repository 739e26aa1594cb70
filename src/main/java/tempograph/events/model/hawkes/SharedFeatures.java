package tempograph.events.model.hawkes;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import tempograph.events.model.hawkes.SourceEvents.Direction;

/** What the estimators of all targets share. It is thread-safe. */
final class SharedFeatures {
  final EventCorpus corpus;
  final ShapeDictionary dictionary;
  final ProfileEstimator profiles;
  final LocalLevels levels;
  private final Map<Direction, SharedExcitations> excitations = new EnumMap<>(Direction.class);

  /** Only the edge test needs {@link Direction#REVERSE}. */
  SharedFeatures(EventCorpus corpus, boolean includesReverse) {
    this.corpus = corpus;
    dictionary = new ShapeDictionary(corpus.basis);
    profiles = new ProfileEstimator(corpus);
    levels = new LocalLevels(corpus, profiles.getSharedProfile());
    excitations.put(Direction.FORWARD, new SharedExcitations(corpus, Direction.FORWARD));
    if (includesReverse) {
      excitations.put(Direction.REVERSE, new SharedExcitations(corpus, Direction.REVERSE));
    }
  }

  /** The column of {@link TriggerKernel#ANY_SOURCE} for each decay. */
  List<RateColumn> createSharedColumns(int[] events, Direction direction) {
    return Objects.requireNonNull(excitations.get(direction)).createColumns(events, dictionary);
  }
}
