package tempograph.events.train.dataset;

import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import tempograph.compute.Device;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Evaluation;
import tempograph.events.Progress;
import tempograph.events.Split;
import tempograph.events.TrainOptions;
import tempograph.events.data.DatasetSplits;
import tempograph.events.data.EventFilter;
import tempograph.events.data.PreprocessedLog;
import tempograph.events.data.Timeline;
import tempograph.events.data.TimelineSampler;
import tempograph.events.data.WindowedLog;
import tempograph.events.data.WindowedLog.Occupied;
import tempograph.events.data.read.EventTable;
import tempograph.events.evaluate.CountCalibrator;
import tempograph.events.evaluate.Evaluator;
import tempograph.events.evaluate.ScoredPart;
import tempograph.events.graph.GraphEstimate;
import tempograph.events.graph.GraphEstimator;
import tempograph.events.model.FitContext;
import tempograph.events.model.FitResult;
import tempograph.events.model.Likelihood;
import tempograph.events.model.ModelComponents;
import tempograph.events.model.ModelSpec;
import tempograph.events.model.PriorData;
import tempograph.events.model.TrainingWorkers;
import tempograph.events.train.Checkpointer;
import tempograph.events.train.Trainer;
import tempograph.events.train.TrainingPhase;

/** A training set in this process. */
public record LocalTrainingSet(
    List<String> types,
    PreprocessedLog log,
    DatasetSplits splits,
    TrainOptions options,
    Device device)
    implements TrainingSet {
  public static LocalTrainingSet of(
      EventTable table, TrainOptions options, Device device, Progress progress) {
    List<String> types = table.types().names();
    PreprocessedLog log =
        PreprocessedLog.fit(table, options.windows(), options.seed(), progress::notice);
    return new LocalTrainingSet(types, log, log.split(options.windows().split()), options, device);
  }

  @Override
  public DatasetSummary summarizeDataset() {
    return new DatasetSummary(
        types,
        log.origin().options(),
        log.config(),
        log.resolveSplit(options.windows().split()),
        log.fingerprint(),
        DatasetSummary.hashMarks(splits.training()),
        WindowedLog.countEvents(log.windows().all()),
        log.windows().occupied().size(),
        WindowedLog.countSequences(splits.training()),
        WindowedLog.countSequences(splits.validation()),
        WindowedLog.countSequences(splits.test()));
  }

  @Override
  public FitResult<ModelComponents> fit(Progress progress, Checkpointer checkpointer) {
    FitResult<ModelComponents> result = fitWithoutHawkesBaseline(progress, checkpointer);
    ModelComponents calibrated =
        CountCalibrator.calibrateCounts(result.model(), splits.training(), device);
    return result.withModel(calibrated.withHawkesBaseline(splits.training(), options));
  }

  public FitResult<ModelComponents> fitWithoutHawkesBaseline(
      Progress progress, Checkpointer checkpointer) {
    return ModelComponents.fit(
        types, log.config(), createContext(TrainingPhase.INITIAL, options, progress, checkpointer));
  }

  /** A refit trains on all three splits. */
  public FitContext createContext(
      TrainingPhase phase,
      TrainOptions phaseOptions,
      Progress progress,
      Checkpointer checkpointer) {
    List<EventSequence> training =
        phase == TrainingPhase.REFIT ? splits.listAll() : splits.training();
    List<EventSequence> validation = phase == TrainingPhase.REFIT ? List.of() : splits.validation();
    return new FitContext(
        ModelSpec.of(options, types.size(), log.config()),
        training,
        TrainingWorkers.ofLocal(training, device.hostThreads()),
        phase == TrainingPhase.REFIT
            || (phase == TrainingPhase.INITIAL && findTestStart().isEmpty()),
        training,
        initial ->
            Trainer.fit(
                device, initial, phaseOptions, phase, training, validation, progress, checkpointer),
        process -> Likelihood.computeNll(process, device, validation),
        progress::notice);
  }

  @Override
  public Evaluation evaluateTestSplit(ModelComponents fitted) {
    return Evaluator.evaluate(ScoredPart.ofHeldOut(fitted, splits.test()), device);
  }

  @Override
  public OptionalDouble findTestStart() {
    boolean byDate = log.isDated() && log.resolveSplit(options.windows().split()) == Split.TIME;
    return byDate
        ? log.windows().selectWindows(splits.test()).stream().mapToDouble(Occupied::start).min()
        : OptionalDouble.empty();
  }

  @Override
  public ModelComponents refit(ModelComponents fitted, int epochs, Progress progress) {
    FitContext context = createRefitContext(epochs, progress);
    return CountCalibrator.calibrateCounts(
        fitted.refit(context, PriorData.NONE).model(), context.training(), device);
  }

  public FitContext createRefitContext(int epochs, Progress progress) {
    return createContext(
        TrainingPhase.REFIT, options.withEpochs(epochs), progress, Checkpointer.NONE);
  }

  @Override
  public EventFilter buildFilter(boolean includesTest) {
    List<EventSequence> seen =
        includesTest
            ? splits.listAll()
            : Stream.concat(splits.training().stream(), splits.validation().stream()).toList();
    return EventFilter.of(
        log.windows().selectWindows(seen),
        WindowedLog.countEvents(log.windows().all()),
        log.config());
  }

  @Override
  public List<Timeline> sampleTimelines(int eventCount) {
    return TimelineSampler.sampleLatest(log, eventCount);
  }

  @Override
  public GraphEstimate estimateGraph(
      ModelComponents fitted, ModelComponents tested, int epochs, Progress progress) {
    return GraphEstimator.estimateAfterTraining(
        new GraphEstimator.Input(fitted, tested, splits.training(), splits.listHeldOut()),
        epochs,
        device,
        progress);
  }
}
