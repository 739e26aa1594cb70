package tempograph.events.model.hawkes;

/**
 * A target's scored events, with their times and sequences gathered for sequential access.
 *
 * @param events ascending indices in an {@link EventCorpus}
 */
@SuppressWarnings("ArrayRecordComponent") // Shared, and never modified.
record TargetRows(int[] events, double[] times, int[] sequences) {
  static TargetRows of(EventCorpus corpus, int type) {
    int[] events = corpus.listScoredEvents(type);
    var rows = new TargetRows(events, new double[events.length], new int[events.length]);
    for (int row = 0; row < events.length; row++) {
      rows.times[row] = corpus.times[events[row]];
      rows.sequences[row] = corpus.sequenceIndices[events[row]];
    }
    return rows;
  }
}
