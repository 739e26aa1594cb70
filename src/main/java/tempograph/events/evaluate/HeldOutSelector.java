package tempograph.events.evaluate;

import static tempograph.io.TextUtils.formatCount;

import java.util.List;
import java.util.function.Consumer;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.data.DatasetSplits;
import tempograph.events.data.LogSelection;
import tempograph.events.data.PreprocessedLog;
import tempograph.events.data.WindowedLog;
import tempograph.events.graph.GraphEstimator;
import tempograph.events.model.ModelComponents;
import tempograph.events.persist.StoredModel;

/**
 * Chooses the events of a log that are held out from a model, and the weights that they are held
 * out from.
 */
public record HeldOutSelector(StoredModel model, PreprocessedLog log) {
  /** The held-out events, or all events if there are none or {@code wholeLog} is set. */
  public ScoredPart selectScoredPart(boolean wholeLog, Consumer<String> notices) {
    List<EventSequence> all = log.windows().all();
    long eventCount = WindowedLog.countEvents(all);
    if (isTrainingLog()) {
      notices.accept(
          "This is the log that the model was trained on, so "
              + (wholeLog ? "its scores flatter the model" : "only its test part is scored"));
      List<EventSequence> test = splitLog().test();
      long unseenCount = model.holdout() == null ? WindowedLog.countEvents(test) : 0;
      return wholeLog
          ? new ScoredPart(model.fitted(), all, false, eventCount - unseenCount)
          : ScoredPart.ofHeldOut(getTestedWeights(), test);
    }
    LogSelection.Overlap overlap = LogSelection.findOverlap(log, model.filters());
    long seenCount = overlap.seen().countEvents();
    var whole = new ScoredPart(model.fitted(), all, false, seenCount);
    if (seenCount == 0) {
      return whole;
    }
    ScoredPart heldOut = selectHeldOut(overlap);
    long heldOutCount = WindowedLog.countEvents(heldOut.sequences());
    boolean scoresAll = wholeLog || heldOutCount == 0;
    notices.accept(
        "The model was trained on %s of this log, so %s"
            .formatted(
                formatCount(seenCount, "event"),
                scoresAll
                    ? "its scores flatter the model"
                    : "only " + formatCount(heldOutCount, "held-out event") + " can be scored"));
    return scoresAll ? whole : heldOut;
  }

  /**
   * The input of a graph, whose significance test needs events that the weights were not fitted to.
   */
  public GraphEstimator.Input selectGraphInput() {
    List<EventSequence> all = log.windows().all();
    if (isTrainingLog()) {
      DatasetSplits splits = splitLog();
      return new GraphEstimator.Input(
          model.fitted(), getTestedWeights(), splits.training(), splits.listHeldOut());
    }
    LogSelection.Overlap overlap = LogSelection.findOverlap(log, model.filters());
    if (overlap.seen().parts().isEmpty()) {
      return new GraphEstimator.Input(model.fitted(), model.fitted(), List.of(), all);
    }
    ScoredPart heldOut = selectHeldOut(overlap);
    LogSelection rest =
        overlap.unseen().countEvents() > 0
            ? overlap.seen()
            : overlap.seen().selectTimeRange(Double.NEGATIVE_INFINITY, getTestFrom());
    return new GraphEstimator.Input(
        model.fitted(), heldOut.fitted(), rest.toSequences(), heldOut.sequences());
  }

  /** New events come first. Without any, the test part serves, with the weights that it tested. */
  private ScoredPart selectHeldOut(LogSelection.Overlap overlap) {
    return overlap.unseen().countEvents() > 0
        ? ScoredPart.ofHeldOut(model.fitted(), overlap.unseen().toSequences())
        : ScoredPart.ofHeldOut(
            getTestedWeights(),
            overlap.seen().selectTimeRange(getTestFrom(), Double.POSITIVE_INFINITY).toSequences());
  }

  private boolean isTrainingLog() {
    return log.fingerprint() == model.provenance().fingerprint()
        && model.provenance().updates() == 0;
  }

  private DatasetSplits splitLog() {
    return log.split(model.provenance().options().windows().split());
  }

  private ModelComponents getTestedWeights() {
    return model.holdout() == null ? model.fitted() : model.holdout().fitted();
  }

  private double getTestFrom() {
    return model.holdout() == null ? Double.POSITIVE_INFINITY : model.holdout().testFrom();
  }
}
