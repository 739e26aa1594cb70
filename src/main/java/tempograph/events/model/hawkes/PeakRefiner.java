package tempograph.events.model.hawkes;

import static tempograph.events.model.SparseGraphSource.WHOLE_WINDOW;

import tempograph.events.model.hawkes.ShapeDictionary.Proposal;

/** Replaces a narrow peak of the dictionary with an {@link ExactPeak}, if that fits better. */
record PeakRefiner(TimeBasis basis, LagCache lags, TargetPrior prior) {
  /** The two narrowest kinds of peaks of the dictionary span at most this many bins. */
  private static final int MAX_BIN_COUNT = 8;

  /** Those peaks span about this many standard deviations. */
  private static final double DEVIATION_COUNT = 7;

  /** In nats. A pair without an edge rarely gains this much, so its test is not affected. */
  private static final double MIN_GAIN = 20;

  /** Bounds the cost in bursts, where each event has many possible parents. */
  private static final int MAX_PAIRS_PER_ROW = 8;

  Proposal refinePeak(int source, Proposal binned, double[] rates) {
    DelayShape shape = binned.shape();
    if (shape.firstBin() == 0
        || shape.endBin() - shape.firstBin() > MAX_BIN_COUNT
        || binned.gain() < MIN_GAIN
        || lags.getLags(source, WHOLE_WINDOW).countPairs(shape)
            > (long) MAX_PAIRS_PER_ROW * rates.length) {
      return binned;
    }
    double from = Math.log(basis.getBinStart(shape.firstBin()));
    double to = Math.log(basis.getBinStart(shape.endBin()));
    var initial = new ExactPeak((from + to) / 2, (to - from) / DEVIATION_COUNT);
    return lags.listDelays(source, WHOLE_WINDOW, initial)
        .fitPeak(initial, binned.weight(), binned.column().exposure(), rates)
        .filter(peak -> peak.getMaxDelay() < basis.getMaxDelay())
        .map(peak -> fitProposal(source, peak.toShape(basis), rates))
        .filter(exact -> exact.gain() > binned.gain())
        .orElse(binned);
  }

  private Proposal fitProposal(int source, DelayShape shape, double[] rates) {
    RateColumn column = lags.createColumn(source, WHOLE_WINDOW, shape);
    return Proposal.fit(shape, column.addPrior(0, prior.countSourceEvents(source)), rates);
  }
}
