package tempograph.events;

import static tempograph.io.TextUtils.formatCount;

import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;
import tempograph.compute.Device;
import tempograph.events.anomaly.CountReference;
import tempograph.events.data.EventFilter;
import tempograph.events.data.PreprocessingConfig;
import tempograph.events.data.WindowSpec;
import tempograph.events.data.read.EventTable;
import tempograph.events.distributed.DistributedTrainingSet;
import tempograph.events.distributed.ShardedLog;
import tempograph.events.graph.GraphEstimate;
import tempograph.events.model.FitResult;
import tempograph.events.model.ModelComponents;
import tempograph.events.model.ModelSpec;
import tempograph.events.persist.ModelMetadata;
import tempograph.events.persist.StoredModel;
import tempograph.events.train.Checkpointer;
import tempograph.events.train.TrainingPhase;
import tempograph.events.train.checkpoint.CheckpointManager;
import tempograph.events.train.dataset.LocalTrainingSet;
import tempograph.events.train.dataset.TrainingSet;
import tempograph.events.train.dataset.TrainingSet.DatasetSummary;
import tempograph.io.InputException;
import tempograph.io.JsonReader;
import tempograph.parallel.ParallelLoop;

/**
 * The outcome of a training run. The speed is kept out of the model, so that equal runs save equal
 * files.
 *
 * @param eventsPerSecond 0 if a finished run was resumed
 */
public record Training(EventModel model, double eventsPerSecond) {
  private static final int MIN_RELIABLE_WINDOW_COUNT = 15;

  /** In nats per test event. Fitting a stationary process in sample gains less. */
  private static final double MIN_REFIT_IMPROVEMENT = 0.1;

  /**
   * Trains as {@link EventModel#train} does, keeps a checkpoint as it goes, and saves the model.
   *
   * @throws java.util.concurrent.CancellationException if the thread is interrupted; the checkpoint
   *     is saved first
   */
  public static Training run(
      EventLog log, TrainOptions requested, RunOptions run, Device device, Progress progress) {
    run.check(log.files());
    TrainOptions options =
        resolveVariant(requested, log.columns.origin(), log.types().size(), progress);
    return run(LocalTrainingSet.of(log.columns, options, device, progress), options, run, progress);
  }

  /** The same on a cluster. The model is one that any machine can use. */
  public static Training run(
      ClusterLog log, TrainOptions requested, RunOptions run, Progress progress) {
    run.check(List.of());
    TrainOptions options =
        resolveVariant(requested, log.columns.origin(), log.types().size(), progress);
    try (ShardedLog sharded =
        ShardedLog.fit(
            log.columns,
            options.windows(),
            options.seed(),
            log.cluster.count(),
            DistributedTrainingSet.SAMPLE_EVENTS,
            progress::notice)) {
      return run(
          new DistributedTrainingSet(log.cluster, log.columns, sharded, options),
          options,
          run,
          progress);
    }
  }

  static Training run(EventLog log, TrainOptions requested, Device device, Progress progress) {
    TrainOptions options =
        resolveVariant(requested, log.columns.origin(), log.types().size(), progress);
    TrainingSet set = LocalTrainingSet.of(log.columns, options, device, progress);
    return train(set, set.summarizeDataset(), options, Checkpointer.NONE, progress);
  }

  private static Training run(
      TrainingSet set, TrainOptions options, RunOptions run, Progress progress) {
    DatasetSummary summary = set.summarizeDataset();
    if (run.resume() && !Files.exists(run.checkpoint()) && Files.isRegularFile(run.model())) {
      return loadFinishedRun(run, summary, options, progress);
    }
    var identity = new LinkedHashMap<String, String>();
    JsonReader used =
        JsonReader.parse(ModelMetadata.encode(resolveWindowOptions(options, summary)).text());
    used.values().forEach((name, value) -> identity.put("--" + name, String.valueOf(value)));
    identity.putAll(set.getSettings());
    identity.put(
        CheckpointManager.LOG_KEY,
        "%x %x %x %x"
            .formatted(
                summary.fingerprint(),
                summary.markHash(),
                summary.trainingCount(),
                summary.preprocessing().continuity().historyLength()));
    try (var checkpoints = new CheckpointManager(run, identity, progress)) {
      Training training = train(set, summary, options, checkpoints, progress);
      checkpoints.finishRun(() -> training.model.save(run.model()));
      return training;
    }
  }

  static TrainOptions resolveVariant(
      TrainOptions requested, EventTable.Origin origin, int typeCount, Progress progress) {
    boolean switches = requested.selectsVariant() && typeCount > Limits.DEFAULT_NETWORK_TYPES;
    Variant variant = switches ? Variant.HAWKES : requested.variant();
    Limits.checkTypes(origin.name(), typeCount, variant);
    if (switches) {
      progress.notice(
          "Chose `variant` hawkes, because VAETPP trains slowly on more than %d types"
              .formatted(Limits.DEFAULT_NETWORK_TYPES));
    }
    return requested.withVariant(variant);
  }

  /** A finished run has a model and no checkpoint. Resuming it changes nothing. */
  private static Training loadFinishedRun(
      RunOptions run, DatasetSummary summary, TrainOptions options, Progress progress) {
    EventModel model = EventModel.load(run.model());
    Provenance provenance = model.provenance();
    TrainOptions expected = resolveWindowOptions(options, summary);
    if (expected.hidden() == TrainOptions.AUTO) {
      expected = expected.withHidden(provenance.options().hidden());
    }
    if (provenance.fingerprint() != summary.fingerprint()
        || !provenance.options().equals(expected)
        || !model.marks().equals(summary.preprocessing().marks().columns())) {
      throw new InputException(
          "%s is a finished model of another log or other options, and there is no checkpoint; leave out `resume` to replace it"
              .formatted(run.model()));
    }
    progress.notice("The run has already finished, and %s is left as it is".formatted(run.model()));
    return new Training(model, 0);
  }

  private static Training train(
      TrainingSet set,
      DatasetSummary summary,
      TrainOptions requested,
      Checkpointer checkpointer,
      Progress progress) {
    reportDataset(
        summary, ModelSpec.resolveIntervalCount(requested, summary.preprocessing()), progress);
    FitResult<ModelComponents> fit = set.fit(progress, checkpointer);
    Evaluation test = set.evaluateTestSplit(fit.model());
    if (!Double.isFinite(fit.validationNll() + test.nll())) {
      throw new IllegalStateException("The held-out score is not finite, so there is no model");
    }
    test.reportIfWorseThanConstantRates(progress::notice);
    TrainOptions used =
        fit.model().process().resolveOptions(resolveWindowOptions(requested, summary));
    var provenance =
        new Provenance(
            summary.readOptions(),
            used,
            summary.fingerprint(),
            summary.getSequenceCount(),
            summary.eventCount()
                + (WindowSpec.isWholeSequence(requested.windows().window())
                    ? summary.getSequenceCount()
                    : 0),
            fit.getEpochCount(),
            fit.curve(),
            fit.validationNll(),
            test,
            0);
    OptionalDouble testStart = set.findTestStart();
    ModelComponents fitted = fit.model();
    StoredModel.Holdout holdout = null;
    if (testStart.isPresent()) {
      progress.notice("The test part is scored; training continues on all windows");
      holdout = new StoredModel.Holdout(fitted, testStart.getAsDouble());
      fitted = refitOnAllWindows(set, fit, test.nll(), progress);
    }
    GraphEstimate graph =
        requested.variant().hasGraph()
            ? set.estimateGraph(fitted, fit.model(), provenance.epochs(), progress)
            : null;
    List<EventFilter> filters = List.of(set.buildFilter(holdout != null));
    return new Training(
        new EventModel(
            new StoredModel(
                fitted,
                graph,
                provenance,
                filters,
                holdout,
                estimateCountReference(set, summary, used))),
        fit.eventsPerSecond());
  }

  private static @Nullable CountReference estimateCountReference(
      TrainingSet set, DatasetSummary summary, TrainOptions options) {
    PreprocessingConfig config = summary.preprocessing();
    CountReference reference =
        CountReference.estimate(
            set.sampleTimelines(CountReference.SAMPLE_EVENTS),
            summary.types().size(),
            config.length(),
            CountReference.countBins(config, ModelSpec.resolveIntervalCount(options, config)),
            ParallelLoop.getThreadLimit());
    return reference.channels().isEmpty() ? null : reference;
  }

  /**
   * A short refit suffices unless the process has changed. Then the test part's NLL falls steeply,
   * and rounds of doubling length follow, up to about the length of the first run.
   */
  private static ModelComponents refitOnAllWindows(
      TrainingSet set, FitResult<ModelComponents> fit, double testNll, Progress progress) {
    ModelComponents fitted = fit.model();
    int remainingEpochs = fit.getEpochCount();
    double previousNll = testNll;
    for (int epochs = TrainingPhase.countRefitEpochs(remainingEpochs); ; epochs *= 2) {
      fitted = set.refit(fitted, epochs, progress);
      if (fit.getEpochCount() == 0) {
        return fitted;
      }
      remainingEpochs -= epochs;
      double nll = set.evaluateTestSplit(fitted).nll();
      if (!Double.isFinite(nll)) {
        throw new IllegalStateException("The NLL after training on all windows is not finite");
      }
      if (remainingEpochs <= 0 || previousNll - nll < MIN_REFIT_IMPROVEMENT) {
        return fitted;
      }
      previousNll = nll;
    }
  }

  /** The options, with the window, intervals and split that were chosen. */
  private static TrainOptions resolveWindowOptions(TrainOptions requested, DatasetSummary summary) {
    WindowOptions windows = requested.windows();
    return requested.withWindows(
        windows
            .withWindow(
                WindowSpec.isWholeSequence(windows.window())
                    ? WindowSpec.WHOLE_SEQUENCE
                    : summary.preprocessing().window().text())
            .withIntervals(ModelSpec.resolveIntervalCount(requested, summary.preprocessing()))
            .withSplit(summary.split()));
  }

  private static void reportDataset(DatasetSummary summary, int intervalCount, Progress progress) {
    long empty = summary.getSequenceCount() - summary.nonEmptyCount();
    progress.notice(
        "%s of %s in %s%s: %d to train, %d to validate, %d to test"
            .formatted(
                formatCount(summary.eventCount(), "event"),
                formatCount(summary.types().size(), "type"),
                formatCount(summary.getSequenceCount(), "sequence"),
                empty > 0 ? " (" + empty + " empty)" : "",
                summary.trainingCount(),
                summary.validationCount(),
                summary.testCount()));
    if (summary.nonEmptyCount() < MIN_RELIABLE_WINDOW_COUNT) {
      progress.notice("With so few sequences the scores are rough; a shorter `window` gives more");
    }
    PreprocessingConfig preprocessing = summary.preprocessing();
    if (preprocessing.quantization().resolution()
        > preprocessing.window().length() / intervalCount) {
      progress.notice(
          "The times are coarser than an interval, so the graphs of neighbouring intervals blur;"
              + " try a longer `window` or fewer `intervals`");
    }
  }
}
