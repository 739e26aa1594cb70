package tempograph.events.update;

import static tempograph.io.TextUtils.formatCount;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tempograph.compute.Device;
import tempograph.events.Evaluation;
import tempograph.events.Progress;
import tempograph.events.Provenance;
import tempograph.events.TrainOptions;
import tempograph.events.data.DatasetSplits;
import tempograph.events.data.EventFilter;
import tempograph.events.data.LogSelection;
import tempograph.events.data.PreprocessedLog;
import tempograph.events.data.PreprocessingConfig;
import tempograph.events.data.WindowedLog;
import tempograph.events.data.read.EventTable;
import tempograph.events.data.read.NameNormalizer;
import tempograph.events.evaluate.CountCalibrator;
import tempograph.events.graph.GraphEstimate;
import tempograph.events.graph.GraphEstimator;
import tempograph.events.model.FitContext;
import tempograph.events.model.FitResult;
import tempograph.events.model.ModelComponents;
import tempograph.events.model.ModelRegistry;
import tempograph.events.model.ModelSpec;
import tempograph.events.model.PriorData;
import tempograph.events.model.neural.NetworkWeights;
import tempograph.events.model.poisson.PoissonProcess;
import tempograph.events.persist.StoredModel;
import tempograph.events.train.Checkpointer;
import tempograph.events.train.TrainingPhase;
import tempograph.events.train.dataset.LocalTrainingSet;
import tempograph.io.InputException;
import tempograph.math.ArrayMath;

/** Continues a model on the events of a log that it was not trained on. */
public record ModelUpdater(StoredModel previous, Device device, Progress progress) {
  /**
   * The edges of earlier types are tested again only if this share of all events is new. A test at
   * every small update would accumulate false discoveries.
   */
  private static final double MIN_RETESTED_SHARE = 0.2;

  /** The updated model's provenance has the score after the update. */
  public record Result(StoredModel model, Evaluation before) {}

  public Result update(EventTable table) {
    Provenance provenance = previous.provenance();
    TrainOptions options = provenance.options().withEpochs(TrainOptions.AUTO);
    ModelComponents initial = addNewTypes(table);
    PreprocessedLog log =
        PreprocessedLog.apply(
            table.withTypes(
                initial.types(), provenance.reading().exactNames(), true, progress::notice),
            initial.preprocessing().withFingerprint(provenance.fingerprint()),
            progress::notice);
    LogSelection events = selectNewEvents(log);
    NewEventSplit split = NewEventSplit.of(events);
    var set = new LocalTrainingSet(initial.types(), log, split.splits(), options, device);
    Evaluation before = set.evaluateTestSplit(initial);

    long eventCount = events.countEvents();
    double newShare = (double) eventCount / (double) (provenance.events() + eventCount);
    Fits fits = fitNewEvents(initial, set, newShare);
    FitResult<ModelComponents> fit = fits.tested;
    ModelComponents fitted =
        CountCalibrator.calibrateCounts(fits.refitted, split.splits().listAll(), device);
    Evaluation after = set.evaluateTestSplit(fit.model());
    if (!Double.isFinite(after.nll())) {
      throw new IllegalStateException("The NLL after the update is not finite");
    }

    EventFilter filter =
        EventFilter.of(
            events.parts().stream().map(LogSelection.Part::window).toList(),
            events.countWindowEvents(),
            log.config());
    var updated =
        new StoredModel(
            fitted,
            updateGraph(fitted, fit, split.splits(), newShare),
            new Provenance(
                provenance.reading(),
                provenance.options(),
                provenance.fingerprint(),
                provenance.sequences() + WindowedLog.countSequences(events.toSequences()),
                provenance.events() + eventCount,
                fit.getEpochCount(),
                fit.curve(),
                fit.validationNll(),
                after,
                provenance.updates() + 1),
            Stream.concat(previous.filters().stream(), Stream.of(filter)).toList(),
            split.testFrom().isPresent()
                ? new StoredModel.Holdout(fit.model(), split.testFrom().getAsDouble())
                : null,
            previous.countReference());
    return new Result(updated, before);
  }

  /** The model after the training part of the new events, and after all of them. */
  private record Fits(FitResult<ModelComponents> tested, ModelComponents refitted) {}

  private Fits fitNewEvents(ModelComponents initial, LocalTrainingSet set, double newShare) {
    PriorData prior = estimatePriorData();
    FitResult<ModelComponents> fit =
        initial.refit(
            set.createContext(TrainingPhase.UPDATE, set.options(), progress, Checkpointer.NONE),
            prior);
    FitContext refitContext =
        set.createRefitContext(TrainingPhase.countRefitEpochs(fit.getEpochCount()), progress);
    // An estimator adds all the new events to its prior, whereas a network continues from its
    // weights.
    if (!(previous.fitted().process() instanceof NetworkWeights oldWeights
        && fit.model().process() instanceof NetworkWeights trained)) {
      return new Fits(fit, initial.refit(refitContext, prior).model());
    }
    ModelComponents refitted = initial.withProcess(trained).refit(refitContext, prior).model();
    WeightShrinkage shrinkage =
        WeightShrinkage.select(oldWeights, trained, newShare, set.splits().validation(), device);
    return new Fits(
        fit.withModel(fit.model().withProcess(shrinkage.apply(trained))),
        refitted.withProcess(shrinkage.apply((NetworkWeights) refitted.process())));
  }

  /** A model of the most frequent types keeps its types. */
  private ModelComponents addNewTypes(EventTable table) {
    ModelComponents fitted = previous.fitted();
    Provenance provenance = previous.provenance();
    var known = new NameNormalizer.Index(fitted.types(), provenance.reading().exactNames());
    List<String> newTypes =
        table.types().names().stream()
            .filter(name -> known.indexOf(name) == NameNormalizer.UNKNOWN)
            .toList();
    if (newTypes.isEmpty() || provenance.reading().topTypes() != null) {
      return fitted;
    }
    List<String> types = Stream.concat(fitted.types().stream(), newTypes.stream()).toList();
    int maxTypeCount =
        ModelRegistry.getDefinition(provenance.options().variant()).getMaxTypeCount();
    if (types.size() > maxTypeCount) {
      throw new InputException(
          "%s would give the model %d event types, and the limit is %d; `skipUnknownTypes` skips the new ones"
              .formatted(table.origin().name(), types.size(), maxTypeCount));
    }
    int mostFrequent =
        ArrayMath.findMaxIndex(
            fitted.poisson().rates().stream().mapToDouble(Double::doubleValue).toArray());
    PreprocessingConfig config = fitted.preprocessing();
    config = config.withMarks(config.marks().addTypes(newTypes.size(), mostFrequent));
    return fitted.addTypes(types, config, ModelSpec.of(provenance.options(), types.size(), config));
  }

  private LogSelection selectNewEvents(PreprocessedLog log) {
    if (previous.filters().size() <= previous.provenance().updates()) {
      if (log.fingerprint() == previous.provenance().fingerprint()) {
        throw new InputException(
            log.origin().name() + " is the log that the model was trained on; give newer events");
      }
      progress.notice(
          "The model's first training is from before format version 3, so its events cannot be"
              + " recognized; leave them out with `from`");
    }
    LogSelection.Overlap overlap = LogSelection.findOverlap(log, previous.filters());
    progress.notice(
        "The log has %s, and %s that the model was trained on"
            .formatted(
                formatCount(overlap.unseen().countEvents(), "new event"),
                formatCount(overlap.seen().countEvents(), "event")));
    return overlap.unseen();
  }

  private PriorData estimatePriorData() {
    PoissonProcess rates = previous.fitted().poisson();
    return new PriorData(
        rates.getTypeCount(), (double) previous.provenance().events() / rates.getTotalRate());
  }

  private @Nullable GraphEstimate updateGraph(
      ModelComponents fitted,
      FitResult<ModelComponents> fit,
      DatasetSplits splits,
      double newShare) {
    GraphEstimate graph = previous.graph();
    if (graph == null) {
      return null;
    }
    int typeCount = previous.fitted().types().size();
    boolean retests = newShare >= MIN_RETESTED_SHARE;
    GraphEstimator.Input input =
        retests || fitted.types().size() > typeCount
            ? new GraphEstimator.Input(fitted, fit.model(), splits.training(), splits.listHeldOut())
            : new GraphEstimator.Input(fitted, fitted, splits.listAll(), List.of());
    GraphEstimate recent =
        GraphEstimator.estimateAfterTraining(input, fit.getEpochCount(), device, progress);
    return new GraphMerger(graph.intervalCount(), typeCount, fitted.types().size(), newShare)
        .merge(graph, recent, retests);
  }
}
