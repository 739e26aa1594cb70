package tempograph.events.distributed;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import tempograph.compute.Device;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.Cluster;
import tempograph.events.Evaluation;
import tempograph.events.Progress;
import tempograph.events.TrainOptions;
import tempograph.events.data.DatasetSplits;
import tempograph.events.data.EventFilter;
import tempograph.events.data.Timeline;
import tempograph.events.data.TimelineSampler;
import tempograph.events.distributed.DistributedSplit.ShardStatistics;
import tempograph.events.evaluate.CountCalibrator;
import tempograph.events.graph.GraphEstimate;
import tempograph.events.graph.GraphEstimator;
import tempograph.events.model.FitContext;
import tempograph.events.model.FitResult;
import tempograph.events.model.ModelComponents;
import tempograph.events.model.ModelSpec;
import tempograph.events.model.PriorData;
import tempograph.events.model.SequenceSubsampler;
import tempograph.events.train.Checkpointer;
import tempograph.events.train.DistributedTrainingConfig;
import tempograph.events.train.Trainer;
import tempograph.events.train.TrainingPhase;
import tempograph.events.train.dataset.TrainingSet;

/**
 * A training set on a cluster. The model, the constant rates and the scores use all of it. The
 * dataset constants, the Hawkes baseline and a network's graph come from a sample that this process
 * collects.
 */
public final class DistributedTrainingSet implements TrainingSet {
  public static final long SAMPLE_EVENTS = 1_000_000;

  private final Cluster cluster;
  private final ShardedColumns source;
  private final ShardedLog log;
  private final TrainOptions options;
  private final DistributedSplit training;
  private final DistributedSplit validation;
  private final DistributedSplit test;

  private record GraphTaskResult(GraphEstimate graph, List<String> notices) {}

  public DistributedTrainingSet(
      Cluster cluster, ShardedColumns source, ShardedLog log, TrainOptions options) {
    this.cluster = cluster;
    this.source = source;
    this.log = log;
    this.options = options;
    int typeCount = source.types().size();
    training = DistributedSplit.of(log.partitions(), DatasetSplits::training, typeCount);
    validation = DistributedSplit.of(log.partitions(), DatasetSplits::validation, typeCount);
    test = DistributedSplit.of(log.partitions(), DatasetSplits::test, typeCount);
  }

  @Override
  public DatasetSummary summarizeDataset() {
    return new DatasetSummary(
        source.types(),
        source.origin().options(),
        log.config(),
        log.getSplit(),
        log.fingerprint(),
        training.sumStatistic(ShardStatistics::markHash),
        sumStatistic(ShardStatistics::eventCount),
        sumStatistic(ShardStatistics::nonEmptyCount),
        training.sumStatistic(ShardStatistics::sequenceCount),
        validation.sumStatistic(ShardStatistics::sequenceCount),
        test.sumStatistic(ShardStatistics::sequenceCount));
  }

  private long sumStatistic(ToLongFunction<ShardStatistics> measure) {
    return training.sumStatistic(measure)
        + validation.sumStatistic(measure)
        + test.sumStatistic(measure);
  }

  @Override
  public Map<String, String> getSettings() {
    return Map.of("cluster workers", Integer.toString(cluster.count()));
  }

  @Override
  public FitResult<ModelComponents> fit(Progress progress, Checkpointer checkpointer) {

    FitContext context =
        createContext(training, TrainingPhase.INITIAL, options, progress, checkpointer);
    FitResult<ModelComponents> result = ModelComponents.fit(source.types(), log.config(), context);
    return result.withModel(
        calibrateCounts(result.model(), context).withHawkesBaseline(context.training(), options));
  }

  private ModelComponents calibrateCounts(ModelComponents fitted, FitContext context) {
    List<EventSequence> sample =
        SequenceSubsampler.sampleSequences(
            context.training(), CountCalibrator.MAX_EVENT_COUNT, options.seed());
    return cluster.runOne(
        fitted, (model, device) -> CountCalibrator.calibrateCounts(model, sample, device));
  }

  private FitContext createContext(
      DistributedSplit part,
      TrainingPhase phase,
      TrainOptions phaseOptions,
      Progress progress,
      Checkpointer checkpointer) {
    var config =
        new DistributedTrainingConfig(
            cluster, part.getSequences(), validation.getSequences(), cluster.longestRound());
    return new FitContext(
        ModelSpec.of(options, source.types().size(), log.config()),
        part.sampleSequences(SAMPLE_EVENTS, options.seed()),
        part.createWorkers(cluster.count()),
        phase == TrainingPhase.REFIT || findTestStart().isEmpty(),
        part.getCountSummary(),
        initial -> Trainer.fit(config, initial, phaseOptions, phase, progress, checkpointer),
        process ->
            phase == TrainingPhase.REFIT
                ? 0
                : DistributedTrainingConfig.computeNll(process, validation.getSequences()),
        progress::notice);
  }

  @Override
  public OptionalDouble findTestStart() {
    return log.findTestStart();
  }

  @Override
  public ModelComponents refit(ModelComponents fitted, int epochs, Progress progress) {
    DistributedSplit all =
        DistributedSplit.of(log.partitions(), DatasetSplits::listAll, source.types().size());
    FitContext context =
        createContext(
            all, TrainingPhase.REFIT, options.withEpochs(epochs), progress, Checkpointer.NONE);
    return calibrateCounts(fitted.refit(context, PriorData.NONE).model(), context);
  }

  @Override
  public EventFilter buildFilter(boolean includesTest) {
    return log.buildFilter(includesTest, sumStatistic(ShardStatistics::eventCount));
  }

  @Override
  public Evaluation evaluateTestSplit(ModelComponents fitted) {
    return new Evaluation(
        true,
        test.sumStatistic(ShardStatistics::sequenceCount),
        test.sumStatistic(ShardStatistics::eventCount),
        DistributedTrainingConfig.computeNll(fitted.process(), test.getSequences()),
        fitted.poisson().computeNll(test.getCountSummary()),
        0);
  }

  /** The sampled windows do not adjoin, so each is a timeline. */
  @Override
  public List<Timeline> sampleTimelines(int eventCount) {
    return training.sampleSequences(eventCount, options.seed()).stream()
        .filter(sequence -> sequence.countScoredEvents() > 0)
        .map(TimelineSampler::convertSequence)
        .toList();
  }

  @Override
  public GraphEstimate estimateGraph(
      ModelComponents fitted, ModelComponents tested, int epochs, Progress progress) {
    double samplingRate =
        (double) SAMPLE_EVENTS / (double) sumStatistic(ShardStatistics::eventCount);
    Function<DistributedSplit, List<EventSequence>> sampler =
        part ->
            part.sampleSequences(
                (long)
                    Math.ceil(
                        samplingRate * (double) part.sumStatistic(ShardStatistics::eventCount)),
                options.seed());
    var sample =
        new DatasetSplits(sampler.apply(training), sampler.apply(validation), sampler.apply(test));
    var input = new GraphEstimator.Input(fitted, tested, sample.training(), sample.listHeldOut());
    progress.notice(samplingRate >= 1 ? "Finding the graph" : "Finding the graph on a sample");
    GraphTaskResult result =
        cluster.runOne(epochs, (epochCount, device) -> runGraphTask(input, epochCount, device));
    result.notices.forEach(progress::notice);
    return result.graph;
  }

  private static GraphTaskResult runGraphTask(
      GraphEstimator.Input input, int epochs, Device device) {
    var notices = new ArrayList<String>();
    GraphEstimate graph =
        GraphEstimator.estimateAfterTraining(
            input, epochs, device, Progress.ofNotices(notices::add));
    // The driver gets the notices afterwards, when only the reason for missing statistics is
    // relevant.
    return new GraphTaskResult(graph, graph.statistics() == null ? notices : List.of());
  }
}
