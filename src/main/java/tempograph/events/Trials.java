package tempograph.events;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tempograph.compute.Device;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.pool.WorkerPool;
import tempograph.events.Assessment.Predictions;
import tempograph.events.data.DatasetSplits;
import tempograph.events.data.PreprocessedLog;
import tempograph.events.data.WindowedLog;
import tempograph.events.data.read.EventTable;
import tempograph.events.evaluate.MetricAccumulator;
import tempograph.events.evaluate.ObservedWindow;
import tempograph.events.horizon.HorizonEvaluator;
import tempograph.events.inference.SamplingModel;
import tempograph.events.model.FitResult;
import tempograph.events.model.InferenceSession;
import tempograph.events.model.ModelComponents;
import tempograph.events.model.ModelDefinition;
import tempograph.events.model.ModelRegistry;
import tempograph.events.train.Checkpointer;
import tempograph.events.train.dataset.LocalTrainingSet;
import tempograph.io.InputException;

/**
 * Candidate models, each trained on each of several splits of one log. The jobs are independent, so
 * they can run in any order and on any machine that has made the same trials. Split {@code n}, from
 * 0, is what training would use with the seed raised by {@code n}, and in a comparison with {@link
 * Split#RANDOM} as the default.
 */
public final class Trials {
  public static final int MOST_JOBS = 100_000;

  /** A model to try. */
  public record Candidate(String name, TrainOptions options) {}

  /** One candidate on one split, both counted from 0. */
  public record Job(int candidate, int split) implements Serializable {}

  /** A test window's log-likelihood, summed over the {@code copies} that it represents. */
  public record WindowScore(double logLikelihood, int events, double copies)
      implements Serializable {}

  /**
   * The result of a job.
   *
   * @param windows the test windows, in an order that all jobs of the split share
   * @param failure why there are no figures, or null
   */
  public record Result(
      Job job, Map<Figure, Double> figures, List<WindowScore> windows, @Nullable String failure)
      implements Serializable {
    public static Result failed(Job job, String failure) {
      return new Result(job, Map.of(), List.of(), failure);
    }
  }

  /** What another process needs to make the same trials. */
  private record Setup(
      EventTable columns,
      List<Candidate> candidates,
      int splits,
      boolean tested,
      @Nullable HorizonOptions horizon) {
    Result run(Job job, Device device) {
      return new Trials(
              new EventLog(columns), candidates, splits, tested, horizon, job.split, _ -> {})
          .run(job, device, Progress.SILENT);
    }
  }

  private record PreparedSplit(int split, PreprocessedLog log, DatasetSplits splits) {}

  private final EventLog log;
  private final List<Candidate> candidates;
  private final int splits;
  private final boolean tested;
  private final @Nullable HorizonOptions horizon;
  private PreparedSplit latest;

  private Trials(
      EventLog log,
      List<Candidate> candidates,
      int splits,
      boolean tested,
      @Nullable HorizonOptions horizon,
      int firstSplit,
      Consumer<String> notices) {
    Limits.check("the number of models", candidates.size(), MOST_JOBS);
    Limits.check("`splits`", splits, MOST_JOBS / candidates.size());
    candidates.forEach(candidate ->
        Limits.checkTypes(
            log.columns.origin().name(), log.types().size(), candidate.options.variant()));
    if (candidates.stream().map(Trials::getPreprocessingKey).distinct().count() > 1) {
      throw new InputException("models can be compared only with the same windows, split and seed");
    }
    this.log = log;
    this.candidates = List.copyOf(candidates);
    this.splits = splits;
    this.tested = tested;
    this.horizon = horizon;
    latest = prepareSplit(firstSplit, notices);
  }

  /** The paper's protocol: these kinds of model, with the options that each can take. */
  public static Trials toCompare(
      EventLog log,
      TrainOptions options,
      List<Variant> kinds,
      int splits,
      Consumer<String> notices) {
    List<Candidate> candidates =
        kinds.stream()
            .distinct()
            .map(kind -> new Candidate(kind.name().toLowerCase(Locale.ROOT), as(kind, options)))
            .toList();
    return toCompare(log, candidates, splits, notices);
  }

  public static Trials toCompare(
      EventLog log, List<Candidate> candidates, int splits, Consumer<String> notices) {
    return new Trials(log, candidates, splits, true, null, 0, notices);
  }

  /** These never look at the test part, so that it stays a fair test of the winner. */
  public static Trials toSearch(
      EventLog log, List<Candidate> candidates, int splits, Consumer<String> notices) {
    var distinctNotices = new LinkedHashSet<String>();
    var resolved = new ArrayList<Candidate>();
    for (Candidate candidate : candidates) {
      TrainOptions options =
          Training.resolveVariant(
              candidate.options,
              log.columns.origin(),
              log.types().size(),
              Progress.ofNotices(distinctNotices::add));
      resolved.add(new Candidate(candidate.name, options));
    }
    distinctNotices.forEach(notices);
    return new Trials(log, resolved, splits, false, null, 0, notices);
  }

  /** The options for another kind of model, without those that it would reject. */
  public static TrainOptions as(Variant kind, TrainOptions options) {
    ModelDefinition definition = ModelRegistry.getDefinition(kind);
    OptionalInt fixedIntervalCount = definition.getFixedIntervalCount();
    WindowOptions windows = options.windows();
    return options
        .withWindows(
            fixedIntervalCount.isPresent()
                ? windows.withIntervals(fixedIntervalCount.getAsInt())
                : windows)
        .withHeads(options.heads() && definition.acceptsHeads())
        .withVariant(kind);
  }

  /** These trials, with the figures of {@link HorizonScores} for their test parts too. */
  public Trials withHorizon(HorizonOptions options) {
    return new Trials(log, candidates, splits, tested, options, 0, _ -> {});
  }

  public List<Candidate> candidates() {
    return candidates;
  }

  public int splits() {
    return splits;
  }

  /** The unit of time in the figures, as {@link EventModel#unit} names it. */
  public synchronized String unit() {
    return latest.log.config().unitName();
  }

  /** Split by split, since the jobs of a split share its preprocessed log. */
  public List<Job> jobs() {
    var jobs = new ArrayList<Job>();
    for (int split = 0; split < splits; split++) {
      for (int candidate = 0; candidate < candidates.size(); candidate++) {
        jobs.add(new Job(candidate, split));
      }
    }
    return jobs;
  }

  /** Runs every job in this process, and reports each result as a notice. */
  public List<Result> runAll(Device device, Progress progress) {
    var results = new ArrayList<Result>();
    for (Job job : jobs()) {
      results.add(run(job, device, progress));
      progress.notice(describe(results.getLast()));
    }
    return results;
  }

  /** Spreads the jobs over {@code workers}. Each gets the whole log. */
  public List<Result> runAll(WorkerPool workers, Progress progress) {
    var setup = new Setup(log.columns, candidates, splits, tested, horizon);
    List<Job> jobs = jobs();
    List<Result> results =
        workers.run(
            jobs,
            (job, device) -> setup.run(job, device),
            done -> progress.step(done, jobs.size()));
    results.forEach(result -> progress.notice(describe(result)));
    return results;
  }

  /** Runs one job. A model that fails or diverges gives a result that says so. */
  public Result run(Job job, Device device, Progress progress) {
    try {
      Result result = trainCandidate(job, device, progress);
      boolean finite =
          Double.isFinite(Objects.requireNonNull(result.figures.get(getRankingFigure())));
      return finite ? result : Result.failed(job, "its NLL is not finite");
    } catch (RuntimeException | OutOfMemoryError e) {
      return Result.failed(job, Objects.requireNonNullElse(e.getMessage(), e.toString()));
    }
  }

  /** A human-readable summary of {@code result}. */
  public String describe(Result result) {
    Job job = result.job;
    String outcome =
        result.failure != null
            ? "failed: " + result.failure
            : String.format(
                Locale.ROOT,
                "%s NLL %.4f",
                tested ? "test" : "validation",
                result.figures.get(getRankingFigure()));
    return "Split %d/%d, %s: %s"
        .formatted(job.split + 1, splits, candidates.get(job.candidate).name, outcome);
  }

  /** Ranks the candidates. The results may come in any order, and some may be missing. */
  public synchronized Comparison summarise(List<Result> results) {
    boolean oneTestPart =
        log.columns.origin().ownSplit() != null
            || latest.log.resolveSplit(getWindowOptions().split()) == Split.TIME;
    return Comparison.of(candidates, results, getRankingFigure(), oneTestPart);
  }

  private Figure getRankingFigure() {
    return tested ? Figure.NLL : Figure.VALIDATION_NLL;
  }

  private static List<Object> getPreprocessingKey(Candidate candidate) {
    return List.of(candidate.options.windows().withIntervals(1), candidate.options.seed());
  }

  /** A comparison follows the paper, whose splits are random. A search follows training. */
  private WindowOptions getWindowOptions() {
    WindowOptions windows = candidates.getFirst().options.windows();
    return tested && windows.split() == null ? windows.withSplit(Split.RANDOM) : windows;
  }

  private long getSeed(int split) {
    return candidates.getFirst().options.seed() + split;
  }

  private PreparedSplit prepareSplit(int split, Consumer<String> notices) {
    PreprocessedLog preprocessed =
        PreprocessedLog.fit(log.columns, getWindowOptions(), getSeed(split), notices);
    DatasetSplits parts = preprocessed.split(getWindowOptions().split());
    return new PreparedSplit(split, preprocessed, parts);
  }

  private synchronized PreparedSplit prepareSplit(int split) {
    if (latest.split != split) {
      latest = prepareSplit(split, _ -> {});
    }
    return latest;
  }

  private Result trainCandidate(Job job, Device device, Progress progress) {
    PreparedSplit prepared = prepareSplit(job.split);
    TrainOptions options = candidates.get(job.candidate).options.withSeed(getSeed(job.split));
    long start = System.nanoTime();
    FitResult<ModelComponents> fit =
        new LocalTrainingSet(log.types(), prepared.log, prepared.splits, options, device)
            .fitWithoutHawkesBaseline(forwardSteps(progress), Checkpointer.NONE);
    var figures = new EnumMap<Figure, Double>(Figure.class);
    figures.put(Figure.SECONDS, 1e-9 * (double) (System.nanoTime() - start));
    figures.put(Figure.EPOCHS, (double) fit.getEpochCount());
    figures.put(Figure.VALIDATION_NLL, fit.validationNll());
    List<WindowScore> windows =
        tested ? evaluateTestSplit(fit.model(), prepared, device, figures) : List.of();
    if (tested && horizon != null) {
      var model =
          new SamplingModel(
              fit.model(),
              (double) WindowedLog.countEvents(prepared.log.windows().all())
                  / WindowedLog.countSequences(prepared.log.windows().all()));
      HorizonScores scores =
          new HorizonEvaluator(model, prepared.splits.test(), horizon).computeScores(device);
      figures.put(Figure.OTD, scores.otd());
      figures.put(Figure.TMAP, scores.tmap());
    }
    return new Result(job, figures, windows, null);
  }

  private static List<WindowScore> evaluateTestSplit(
      ModelComponents fitted, PreparedSplit prepared, Device device, Map<Figure, Double> figures) {
    List<EventSequence> test = prepared.splits.test();
    var windows = new ArrayList<WindowScore>();
    var plan =
        new MetricAccumulator.Plan(fitted.types().size(), fitted.getWindowPeriod(), true, false, 0);
    MetricAccumulator scores;
    try (InferenceSession runner = fitted.process().openSession(device)) {
      scores =
          MetricAccumulator.of(
              runner,
              plan,
              ObservedWindow.listWindows(prepared.log, test),
              (window, logLikelihood, _) ->
                  windows.add(
                      new WindowScore(
                          logLikelihood,
                          test.get(window).countScoredEvents(),
                          test.get(window).weight())));
    }
    double nll = scores.getNll();
    Predictions predictions = Objects.requireNonNull(scores.getPredictions());
    figures.put(Figure.NLL, nll);
    figures.put(Figure.GAIN, fitted.poisson().computeNll(test) - nll);
    figures.put(Figure.TIME_RMSE, predictions.timeRmse());
    figures.put(Figure.TIME_MAE, predictions.timeMae());
    figures.put(Figure.TYPE_ACCURACY, predictions.typeAccuracy());
    figures.put(Figure.TYPE_ACCURACY_GIVEN_TIME, predictions.typeAccuracyGivenTime());
    figures.put(Figure.KS, scores.getRescaling().ks());
    if (predictions.heads() != null) {
      figures.put(Figure.HEADS_TIME_RMSE, predictions.heads().timeRmse());
      figures.put(Figure.HEADS_TYPE_ACCURACY, predictions.heads().typeAccuracy());
    }
    return windows;
  }

  /** Forwards only the steps, because the epochs of many models would obscure the results. */
  private static Progress forwardSteps(Progress progress) {
    return new Progress() {
      @Override
      public void step(long done, long planned) {
        progress.step(done, planned);
      }
    };
  }
}
