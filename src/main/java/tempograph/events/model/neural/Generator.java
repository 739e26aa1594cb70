package tempograph.events.model.neural;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.inference.HistoryTable;
import tempograph.compute.kernel.inference.HistoryTable.DecoderOutputs;
import tempograph.compute.kernel.inference.HistoryTable.Samples;
import tempograph.compute.kernel.inference.HistoryTable.Start;
import tempograph.compute.kernel.inference.SamplingRule;
import tempograph.compute.kernel.sequence.BatchStep;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;
import tempograph.compute.kernel.sequence.SequenceBatch;
import tempograph.events.model.InferenceSession.MarkSource;
import tempograph.events.model.SampledEvents;
import tempograph.events.model.neural.Activations.Shape;
import tempograph.events.model.neural.NetworkModule.Stage;

/**
 * Samples events after many histories at once, with their state in a {@link HistoryTable}. The
 * decoder takes one step per event. The encoder runs only when the histories have reached a new
 * interval, whose graph depends on all earlier events.
 */
final class Generator {
  /** The node rows that make a step's products efficient, on a CPU thread and on a GPU. */
  private static final int MIN_ROW_COUNT = 512;

  private static final int MAX_ROW_COUNT = 1 << 17;

  /** The history table takes at most this fraction of the memory of a pass. */
  private static final int TABLE_MEMORY_DIVISOR = 8;

  /**
   * The work of all replicas. A history's key indexes {@code rules} and {@code results}.
   *
   * @param limitExceeded is set when a history has more than {@code eventLimit} sampled events
   */
  record Job(
      List<SamplingRule> rules,
      MarkSource marks,
      List<SampledEvents> results,
      long eventLimit,
      AtomicBoolean limitExceeded) {}

  private final Replica replica;
  private final Architecture architecture;
  private final DatasetConstants constants;
  private final Job job;
  private final HistoryTable table;
  private final StepRunner steps;
  private final ActivationWorkspace workspace;

  /**
   * By node, a sequence with one event there. A decoder step is the second of a batch of these,
   * since kernels treat a first step as a window's start.
   */
  private final EventSequence[] oneEventSequences;

  /** By row of the table. */
  private List<BatchItem> histories = List.of();

  private List<SampledEvents> results = List.of();

  private Generator(
      Replica replica,
      Job job,
      HistoryTable table,
      StepRunner steps,
      ActivationWorkspace workspace) {
    this.replica = replica;
    this.job = job;
    this.table = table;
    this.steps = steps;
    this.workspace = workspace;
    architecture = replica.getModule().architecture;
    constants = architecture.constants();
    oneEventSequences = new EventSequence[constants.typeCount()];
    Arrays.setAll(
        oneEventSequences, node -> new EventSequence(new double[] {1}, new int[] {node}, 1));
  }

  /** The histories come longest first, each with its index as its key. */
  static void generateEvents(Replica replica, List<BatchItem> histories, Job job) {
    Backend backend = replica.getModule().backend;
    Architecture architecture = replica.getModule().architecture;
    var layout =
        new HistoryTable.Layout(
            architecture.constants(),
            architecture.clocks(),
            architecture.hiddenSize(),
            architecture.getDistributionWidth(),
            architecture.options().markCount(),
            architecture.definition().getTypeFeatureCount(architecture.typeCount()),
            architecture.options().waitUnit(),
            replica.getModule().createHostHazards());
    StepRunner steps = replica.getModule().createStepRunner();
    int rowCount =
        Math.clamp(backend.getMicroBatchLimits().rowsPerStep(), MIN_ROW_COUNT, MAX_ROW_COUNT);
    long tableBytes = backend.getMicroBatchLimits().bytes() / TABLE_MEMORY_DIVISOR;
    int capacity =
        Math.clamp(
            tableBytes / (Float.BYTES * layout.countFloatsPerHistory()),
            1,
            Math.min(
                Math.min(histories.size(), steps.getMaxHistoryCount()),
                Math.ceilDiv(rowCount, architecture.typeCount())));
    try (HistoryTable table = backend.inference().createHistoryTable(layout, capacity);
        var workspace =
            new ActivationWorkspace(
                backend, architecture.withOneInterval(), Shape.ofDecoderStep(capacity))) {
      var generator = new Generator(replica, job, table, steps, workspace);
      for (int first = 0; first < histories.size(); first += capacity) {
        generator.startHistories(
            histories.subList(first, Math.min(first + capacity, histories.size())));
        generator.sampleAll();
      }
    }
  }

  /** Runs each distinct history once, and copies its state to all of its rows. */
  private void startHistories(List<BatchItem> group) {
    histories = group;
    results = group.stream().map(history -> job.results.get((int) history.key())).toList();
    Map<EventSequence, List<Integer>> rowsByHistory = new HashMap<>();
    List<BatchItem> distinct = new ArrayList<>();
    for (int row = 0; row < group.size(); row++) {
      BatchItem history = group.get(row);
      if (!rowsByHistory.containsKey(history.sequence())) {
        distinct.add(history);
      }
      rowsByHistory.computeIfAbsent(history.sequence(), _ -> new ArrayList<>()).add(row);
    }
    replica.runForward(
        distinct,
        Stage.DISTRIBUTIONS,
        pass -> {
          List<Start> starts = new ArrayList<>();
          for (int index = 0; index < pass.sequences().size(); index++) {
            for (int row : Objects.requireNonNull(rowsByHistory.get(pass.sequences().get(index)))) {
              starts.add(new Start(row, index, job.rules.get((int) group.get(row).key())));
            }
          }
          steps.startHistories(starts, pass);
          Activations outputs = pass.activations();
          SequenceBatch batch = pass.workspace().getBatch();
          table.startHistories(
              starts,
              batch,
              new DecoderOutputs(outputs.states, outputs.distributions, outputs.headOutputs));
          table.setGraphs(
              starts.stream().mapToInt(Start::history).toArray(),
              starts.stream().mapToInt(Start::sequence).toArray(),
              batch,
              outputs.edges);
        });
  }

  private void sampleAll() {
    int[] active = IntStream.range(0, histories.size()).toArray();
    int[] ready = new int[active.length];
    int[] waiting = new int[active.length];
    int waitingCount = 0;
    while (active.length > 0 && !job.limitExceeded.get()) {
      Samples samples = table.sampleEvents(active);
      int readyCount = 0;
      for (int index = 0; index < active.length; index++) {
        int row = active[index];
        if (!recordSample(row, samples, index)) {
          continue;
        }
        if (needsNewGraph(results.get(row))) {
          waiting[waitingCount++] = row;
        } else {
          ready[readyCount++] = row;
        }
      }
      if (readyCount > 0) {
        active = Arrays.copyOf(ready, readyCount);
      } else {
        active = Arrays.copyOf(waiting, waitingCount);
        waitingCount = 0;
        encodeGraphs(active);
      }
      runDecoderStep(active);
    }
  }

  /** Returns whether the history in {@code row} needs a further sample. */
  private boolean recordSample(int row, Samples samples, int index) {
    SampledEvents result = results.get(row);
    int type = samples.types()[index];
    if (type == HistoryTable.INVALID_RATE) {
      throw new IllegalStateException("The hazard rate is NaN for history index " + row);
    }
    result.setProbability(samples.probabilities()[index]);
    if (type == EventSequence.NO_EVENT) {
      return false;
    }
    result.add(samples.times()[index], type);
    if (result.getCount() > job.eventLimit) {
      job.limitExceeded.set(true);
    }
    return result.getCount() < job.rules.get((int) histories.get(row).key()).requiredCount();
  }

  /** A history's graphs stay valid until an event is added before their interval. */
  private boolean needsNewGraph(SampledEvents events) {
    int last = events.getCount() - 1;
    NetworkModule module = replica.getModule();
    return last > 0
        && module.getGraphIndex(events.getTime(last))
            != module.getGraphIndex(events.getTime(last - 1));
  }

  private void encodeGraphs(int[] rows) {
    List<BatchItem> chunks =
        Arrays.stream(rows)
            .mapToObj(row -> new BatchItem(buildLastChunk(row), row))
            .sorted(Comparator.comparingInt(item -> -item.sequence().getStepCount()))
            .toList();
    replica.runForward(
        chunks,
        Stage.EDGES,
        pass -> {
          int[] sequences = IntStream.range(0, pass.sequences().size()).toArray();
          table.setGraphs(
              Arrays.stream(sequences).map(pass::getKey).toArray(),
              sequences,
              pass.workspace().getBatch(),
              pass.activations().edges);
        });
  }

  /** The last chunk of a row's history and its sampled events, excluding the latest event. */
  private EventSequence buildLastChunk(int row) {
    EventSequence history = histories.get(row).sequence();
    SampledEvents sampled = results.get(row);
    int eventCount = sampled.getCount() - 1;
    EventSequence whole = history.append(sampled.toSequence(eventCount, job.marks), 0);
    return SequenceChunker.splitSequence(whole, architecture).getLast();
  }

  /** Runs the step that the latest sample of each of {@code rows} begins. */
  private void runDecoderStep(int[] rows) {
    int count = rows.length;
    if (count == 0) {
      return;
    }
    int markCount = architecture.options().markCount();
    EventSequence[] events = new EventSequence[count];
    double[] times = new double[count];
    float[] stepMarks = new float[count * markCount];
    for (int index = 0; index < count; index++) {
      SampledEvents sampled = results.get(rows[index]);
      times[index] = sampled.getTime(sampled.getCount() - 1);
      events[index] =
          oneEventSequences[
              architecture.definition().getNodeIndex(sampled.getType(sampled.getCount() - 1))];
      if (markCount > 0) {
        int last = sampled.getCount() - 1;
        float[] marks = job.marks.sampleMarks(sampled.getType(last), sampled.getTime(last));
        System.arraycopy(marks, 0, stepMarks, index * markCount, markCount);
      }
    }
    Activations pass = workspace.getActivations(Shape.ofDecoderStep(count));
    SequenceBatch batch = workspace.getBatch();
    batch.load(new PackedSequenceLayout(List.of(events), new long[count], 2 * count));
    batch.index(pass.timeFeatures);
    var step = new BatchStep(batch, 1, pass.edges);
    table.loadStep(
        rows, stepMarks, step.of(pass.features), step.of(pass.previousStates), pass.edges);
    steps.runStep(rows, times, step, pass);
    int headRowCount = pass.headOutputs.rows() / 2;
    table.storeStep(
        rows,
        new DecoderOutputs(
            step.of(pass.states),
            step.of(pass.distributions),
            pass.headOutputs.rows(headRowCount, headRowCount)));
  }
}
