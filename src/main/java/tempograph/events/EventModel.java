package tempograph.events;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tempograph.compute.Device;
import tempograph.events.anomaly.AnomalyDetector;
import tempograph.events.data.PredictionHistories;
import tempograph.events.data.PreprocessedLog;
import tempograph.events.data.PreprocessingConfig;
import tempograph.events.data.RowIndexedLog;
import tempograph.events.data.TimestampConverter;
import tempograph.events.data.WindowedLog;
import tempograph.events.data.read.EventTable;
import tempograph.events.data.read.LogReader;
import tempograph.events.data.read.ReadSettings;
import tempograph.events.evaluate.Evaluator;
import tempograph.events.evaluate.HeldOutSelector;
import tempograph.events.evaluate.ScoredPart;
import tempograph.events.explain.ParentForest;
import tempograph.events.graph.DenseEdgeTable;
import tempograph.events.graph.GraphEstimate;
import tempograph.events.graph.GraphEstimator;
import tempograph.events.graph.SparseEdgeTable;
import tempograph.events.horizon.HorizonEvaluator;
import tempograph.events.inference.Embedder;
import tempograph.events.inference.Predictor;
import tempograph.events.inference.SamplingModel;
import tempograph.events.inference.Simulator;
import tempograph.events.model.InferenceSession;
import tempograph.events.model.ModelComponents;
import tempograph.events.model.ModelSpec;
import tempograph.events.model.ParentAttributor;
import tempograph.events.model.SparseGraphSource;
import tempograph.events.model.neural.NetworkWeights;
import tempograph.events.model.vaetpp.VaetppAttributor;
import tempograph.events.persist.EventModelFile;
import tempograph.events.persist.StoredModel;
import tempograph.events.update.ModelUpdater;
import tempograph.io.InputException;

/** A trained event model. It is immutable, and preprocesses every log like its training log. */
public final class EventModel {
  final ModelComponents fitted;
  private final StoredModel stored;
  private final Provenance provenance;

  /** Created on first use, since tabulating the delays of many edges takes seconds. */
  private volatile @Nullable Graph graph;

  EventModel(StoredModel model) {
    stored = model;
    fitted = model.fitted();
    provenance = model.provenance();
  }

  /** Cuts the log into windows, splits them, trains, and scores the test part. */
  public static Training train(
      EventLog log, TrainOptions options, Device device, Progress progress) {
    return Training.run(log, options, device, progress);
  }

  /**
   * Continues training on the events of {@code log} that this model was not trained on, which may
   * have new types. The log's other events serve as their history.
   */
  public Update update(EventLog log, Device device, Progress progress) {
    ModelUpdater.Result result = new ModelUpdater(stored, device, progress).update(log.columns);
    var updated = new EventModel(result.model());
    Evaluation after = updated.provenance.test();
    after.reportIfWorseThanConstantRates(progress::notice);
    return new Update(
        updated,
        updated.provenance.events() - provenance.events(),
        updated.types().subList(types().size(), updated.types().size()),
        result.before(),
        after);
  }

  public static EventModel load(Path file) {
    return new EventModel(EventModelFile.read(file));
  }

  /** Writes one safetensors file, atomically. */
  public void save(Path file) {
    EventModelFile.write(stored, file);
  }

  public List<String> types() {
    return fitted.types();
  }

  /** The names of the columns that the model takes as marks. */
  public List<String> marks() {
    return fitted.preprocessing().marks().columns();
  }

  /** The unit of time in scores: {@code hours} and the like, or {@code input} for plain numbers. */
  public String unit() {
    return fitted.preprocessing().unitName();
  }

  public Provenance provenance() {
    return provenance;
  }

  /** Reads a log as the training log was read, except where {@code overrides} says otherwise. */
  public EventLog read(Path path, ReadOptions overrides, Consumer<String> notices) {
    return read(List.of(path), overrides, notices);
  }

  /** The same for several inputs that form one log. The path {@code -} is standard input. */
  public EventLog read(List<Path> paths, ReadOptions overrides, Consumer<String> notices) {
    var settings =
        new ReadSettings(overrides, provenance.reading(), fitted.preprocessing().clock());
    return new EventLog(LogReader.read(paths, settings, notices));
  }

  /** The log without its events of types that this model does not have. */
  public EventLog skipUnknownTypes(EventLog log, Consumer<String> notices) {
    return new EventLog(mapToModelTypes(log.columns, true, notices));
  }

  /** Scores the events of a log that the model was not trained on. */
  public Evaluation evaluate(EventLog log, Device device, Consumer<String> notices) {
    return assess(log, AssessOptions.DEFAULT.withMetrics(Metric.NLL), device, notices).evaluation();
  }

  /** As {@link #evaluate}, with every metric. */
  public Assessment assess(EventLog log, Device device, Consumer<String> notices) {
    return assess(log, AssessOptions.DEFAULT, device, notices);
  }

  public Assessment assess(
      EventLog log, AssessOptions options, Device device, Consumer<String> notices) {
    Assessment assessment =
        createEvaluator(preprocessLog(log, notices), options, notices)
            .assess(options, device, null);
    assessment.evaluation().reportIfWorseThanConstantRates(notices);
    return assessment;
  }

  /** Also gives {@code eachEvent} every scored event, in order of sequence and time. */
  public Assessment assess(
      EventLog log,
      AssessOptions options,
      Device device,
      Consumer<String> notices,
      Consumer<EventScore> eachEvent) {
    var traced =
        new RowIndexedLog(mapToModelTypes(log.columns, notices), getPreprocessing(), notices);
    Evaluator evaluator = createEvaluator(checkHasEvents(traced.log()), options, notices);
    Assessment assessment =
        evaluator.assess(options, device, evaluator.createEventScoreListener(traced, eachEvent));
    assessment.evaluation().reportIfWorseThanConstantRates(notices);
    return assessment;
  }

  /** The bursts, silences and new types of the whole log, most anomalous first. */
  public List<Anomaly> findAnomalies(
      EventLog log, AnomalyOptions options, Device device, Consumer<String> notices) {
    // After `topTypes`, a type that the model lacks may well have been in the training log.
    EventTable events =
        provenance.reading().topTypes() != null
            ? mapToModelTypes(log.columns, notices)
            : log.columns.withLeadingTypes(types(), provenance.reading().exactNames());
    return new AnomalyDetector(
            createSamplingModel(),
            provenance,
            stored.countReference(),
            events.size(),
            options.seed(),
            device,
            notices)
        .findAnomalies(events, options.threshold(), notices);
  }

  /** What follows each value of the sequence column, or the whole log: a row for each type. */
  public List<Prediction> predict(
      EventLog log, LookAhead options, Device device, Consumer<String> notices) {
    var rows = new ArrayList<Prediction>();
    predict(log, options, device, Progress.ofNotices(notices), rows::add);
    return rows;
  }

  /**
   * Passes each row to {@code sink} as it is computed, so that memory is bounded by one batch of
   * sequences.
   */
  public void predict(
      EventLog log,
      LookAhead options,
      Device device,
      Progress progress,
      Consumer<Prediction> sink) {
    new Predictor(createSamplingModel(), extractHistories(log, options, progress::notice), options)
        .run(device, progress, sink);
  }

  /**
   * Passes {@code sink} each of the {@code next} events of each sequence. {@code options} must have
   * no horizon.
   */
  public void predictNext(
      EventLog log,
      int next,
      LookAhead options,
      Device device,
      Progress progress,
      Consumer<StepPrediction> sink) {
    new Predictor(createSamplingModel(), extractHistories(log, options, progress::notice), options)
        .predictSteps(next, device, progress, sink);
  }

  /** Scores predictions of several events ahead, on held-out events or on the whole log. */
  public HorizonScores assessHorizon(
      EventLog log,
      HorizonOptions options,
      boolean wholeLog,
      Device device,
      Consumer<String> notices) {
    ScoredPart part =
        new HeldOutSelector(stored, preprocessLog(log, notices))
            .selectScoredPart(wholeLog, notices);
    var model = new SamplingModel(part.fitted(), createSamplingModel().meanEventCount());
    return new HorizonEvaluator(model, part.sequences(), options).computeScores(device);
  }

  /** A vector for each sequence and type of a log. Only a network has them. */
  public Embeddings embed(EventLog log, Device device, Consumer<String> notices) {
    return Embedder.computeEmbeddings(fitted, preprocessLog(log, notices), device);
  }

  /** Simulates sequences of one window each, whose times count from that window's start. */
  public Simulation simulate(
      int sequences, long seed, Device device, Consumer<SimulatedEvent> sink) {
    Limits.check("`sequences`", sequences, Integer.MAX_VALUE);
    try (InferenceSession runner = fitted.process().openSession(device)) {
      return new Simulator(
              createSamplingModel(),
              runner,
              device.hostThreads(),
              TimestampConverter.of(fitted.preprocessing()),
              sink)
          .simulateNewSequences(sequences, seed);
    }
  }

  /**
   * Simulates {@code copies} futures for each sequence of a log. With no horizon, a running log
   * goes on for one window's length, and any other to the end of its window.
   */
  public Simulation simulateAfter(
      EventLog log,
      int copies,
      LookAhead options,
      Device device,
      Consumer<String> notices,
      Consumer<SimulatedEvent> sink) {
    Limits.check("`sequences`", copies, Integer.MAX_VALUE);
    PredictionHistories histories = extractHistories(log, options, notices);
    try (InferenceSession runner = fitted.process().openSession(device)) {
      return new Simulator(
              createSamplingModel(),
              runner,
              device.hostThreads(),
              histories.timestampConverter(),
              sink)
          .simulateContinuations(histories, copies, options);
    }
  }

  /**
   * Whether this is VAETPP, static or not, or a Hawkes model. The other baselines have no graph.
   */
  public boolean hasGraph() {
    return stored.graph() != null || fitted.process() instanceof SparseGraphSource;
  }

  /** The graph of the training log. */
  public Graph graph() {
    checkHasGraph();
    Graph result = graph;
    if (result == null) {
      result =
          fitted.process() instanceof SparseGraphSource source
              ? createGraph(source.listEdges())
              : createGraph(Objects.requireNonNull(stored.graph()));
      graph = result;
    }
    return result;
  }

  /** The graph of a log. This runs VAETPP about twice for each of its types. */
  public Graph graph(EventLog log, Device device, Consumer<String> notices) {
    return graphWithProgress(log, device, Progress.ofNotices(notices));
  }

  /** As {@link #graph(EventLog, Device, Consumer)}, with progress reports. */
  public Graph graphWithProgress(EventLog log, Device device, Progress progress) {
    checkHasGraph();
    PreprocessedLog preprocessed = preprocessLog(log, progress::notice);
    if (fitted.process() instanceof SparseGraphSource source) {
      return createGraph(source.estimateEdges(preprocessed.windows().all(), device));
    }
    GraphEstimator.Input input = new HeldOutSelector(stored, preprocessed).selectGraphInput();
    return createGraph(GraphEstimator.estimateGraph(input, device, progress));
  }

  /** Finds each event's most probable parent and root. It needs a model that {@link #hasGraph}. */
  public Explanation explain(EventLog log, Device device, Consumer<String> notices) {
    checkHasGraph();
    var indexed =
        new RowIndexedLog(mapToModelTypes(log.columns, notices), getPreprocessing(), notices);
    ParentAttributor attributor =
        fitted.process() instanceof ParentAttributor own
            ? own
            : new VaetppAttributor((NetworkWeights) fitted.process(), fitted.poisson().rates());
    return new Explanation(indexed, ParentForest.build(indexed, attributor, device));
  }

  private void checkHasGraph() {
    if (!hasGraph()) {
      throw new InputException(
          "a %s model has no graph; train with `variant` vaetpp, static or hawkes"
              .formatted(provenance.options().variant().name().toLowerCase(Locale.ROOT)));
    }
  }

  private Graph createGraph(GraphEstimate estimate) {
    return new Graph(types(), fitted.preprocessing(), new DenseEdgeTable(types().size(), estimate));
  }

  private Graph createGraph(List<SparseGraphSource.Edge> edges) {
    int intervalCount =
        ModelSpec.resolveIntervalCount(provenance.options(), fitted.preprocessing());
    return new Graph(
        types(), fitted.preprocessing(), new SparseEdgeTable(edges, types().size(), intervalCount));
  }

  private SamplingModel createSamplingModel() {
    return new SamplingModel(fitted, (double) provenance.events() / provenance.sequences());
  }

  private PreprocessingConfig getPreprocessing() {
    return fitted.preprocessing().withFingerprint(provenance.fingerprint());
  }

  private PreprocessedLog preprocessLog(EventLog log, Consumer<String> notices) {
    return checkHasEvents(
        PreprocessedLog.apply(mapToModelTypes(log.columns, notices), getPreprocessing(), notices));
  }

  private Evaluator createEvaluator(
      PreprocessedLog log, AssessOptions options, Consumer<String> notices) {
    return new Evaluator(
        new HeldOutSelector(stored, log).selectScoredPart(options.wholeLog(), notices),
        ModelSpec.resolveIntervalCount(provenance.options(), fitted.preprocessing()),
        log);
  }

  private PredictionHistories extractHistories(
      EventLog log, LookAhead options, Consumer<String> notices) {
    return PredictionHistories.of(
        log.columns,
        getPreprocessing(),
        options.at(),
        past -> mapToModelTypes(past, notices),
        notices);
  }

  private PreprocessedLog checkHasEvents(PreprocessedLog preprocessed) {
    if (WindowedLog.countEvents(preprocessed.windows().all()) == 0) {
      throw new InputException(
          "%s has no event to score at the model's window, %s; give a longer log"
              .formatted(preprocessed.origin().name(), fitted.preprocessing().window().text()));
    }
    return preprocessed;
  }

  private EventTable mapToModelTypes(EventTable columns, Consumer<String> notices) {
    return mapToModelTypes(columns, provenance.reading().topTypes() != null, notices);
  }

  private EventTable mapToModelTypes(
      EventTable columns, boolean skipOthers, Consumer<String> notices) {
    return columns.withTypes(types(), provenance.reading().exactNames(), skipOthers, notices);
  }
}
