package tempograph.compute.cpu.inference;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntUnaryOperator;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tempograph.compute.Clocks;
import tempograph.compute.cpu.CpuBackend;
import tempograph.compute.cpu.PackedOperand;
import tempograph.compute.cpu.loops.HeapBuffer;
import tempograph.compute.cpu.loops.LoopSet;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.inference.Ablation;
import tempograph.compute.kernel.inference.DecoderWeights;
import tempograph.compute.kernel.inference.HazardQueries;
import tempograph.compute.kernel.inference.HazardValues;
import tempograph.compute.kernel.inference.HistoryTable;
import tempograph.compute.kernel.inference.InferenceKernels;
import tempograph.compute.kernel.inference.NextEventDistribution;
import tempograph.compute.kernel.inference.NextEventSummary;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.kernel.sequence.SequenceBatch;
import tempograph.math.ArrayMath;
import tempograph.parallel.ParallelLoop;

/** The inference kernels on the CPU. They also serve a backend that has none of its own. */
public final class CpuInference implements InferenceKernels {
  private final Backend backend;
  private final List<InferenceWorker> workers;

  /** Uses one thread for each of {@code loops}. */
  public CpuInference(Backend backend, List<LoopSet> loops) {
    this.backend = backend;
    workers = loops.stream().map(InferenceWorker::new).toList();
  }

  /** Kernels that read their inputs back from {@code backend}, within the current thread limit. */
  public static InferenceKernels createForReadBack(Backend backend) {
    return new CpuInference(
        backend,
        Stream.generate(() -> LoopSet.hasVectorApi() ? LoopSet.vector() : LoopSet.scalar())
            .limit(ParallelLoop.getThreadLimit())
            .toList());
  }

  @Override
  public HazardValues evaluateHazards(
      SequenceBatch batch, Clocks clocks, Matrix mixtures, Matrix edges, HazardQueries queries) {
    int typeCount = batch.getConstants().typeCount();
    long size = (long) queries.getCount() * HazardValues.countColumns(typeCount);
    var values = new HazardValues(typeCount, HeapBuffer.allocate(size));
    var job = new HazardJob(batch, getOnHeap(mixtures), getOnHeap(edges), queries, values);
    int[] starts = findRunStarts(queries.getCount(), queries::getSequence);
    runTasks(
        starts.length - 1,
        (worker, run) ->
            job.evaluateSequence(
                worker.getHazards(batch.getConstants(), clocks, mixtures.columns()),
                starts[run],
                starts[run + 1]));
    return values;
  }

  private record HazardJob(
      SequenceBatch batch,
      Matrix mixtures,
      Matrix edges,
      HazardQueries queries,
      HazardValues values) {
    void evaluateSequence(MixtureHazards hazards, int firstQuery, int endQuery) {
      DatasetConstants scale = batch.getConstants();
      int typeCount = scale.typeCount();
      int sequenceIndex = queries.getSequence(firstQuery);
      EventSequence sequence = batch.getLayout().getSequences().get(sequenceIndex);
      var order = new ClockOrder(typeCount);
      order.reset(sequence.origin());
      int[] offsets = new int[typeCount];
      double[] byType = new double[typeCount];
      Arrays.fill(offsets, HeapBuffer.at(mixtures, sequenceIndex * typeCount));
      hazards.setParameters(HeapBuffer.floats(mixtures), mixtures.stride());
      int step = 0;
      for (int query = firstQuery; query < endQuery; query++) {
        if (query == firstQuery || queries.getStep(query) != step) {
          while (step < queries.getStep(query)) {
            step++;
            order.restartClock(sequence.getFiredType(step), sequence.start(step));
            offsets[sequence.getFiredType(step)] =
                HeapBuffer.at(mixtures, batch.getLayout().slot(step, sequenceIndex) * typeCount);
          }
          double start = sequence.start(step);
          int graph = scale.findInterval(start) * batch.getSequenceCount() + sequenceIndex;
          int graphOffset = HeapBuffer.at(edges, graph * typeCount * typeCount);
          hazards.loadStep(order, start, offsets, HeapBuffer.floats(edges), graphOffset);
        }
        evaluateQuery(hazards, query, byType);
      }
    }

    private void evaluateQuery(MixtureHazards hazards, int query, double[] byType) {
      int typeCount = byType.length;
      int offset = query * HazardValues.countColumns(typeCount);
      hazards.computeCumulativeHazards(queries.getWait(query), byType);
      double total = ArrayMath.sum(byType);
      writeValues(byType, offset);
      hazards.computeLogRates(queries.getWait(query), byType);
      writeValues(byType, offset + typeCount);
      double horizon = queries.getHorizon(query);
      if (horizon != HazardQueries.NO_HORIZON) {
        // Quadrature needs accuracy only relative to the cumulative hazard at the horizon.
        boolean large =
            total >= MixtureHazards.MIN_FLOAT_TOTAL && horizon >= queries.getWait(query);
        double cap = queries.getWaitCap();
        NextEventSummary summary =
            NextEventDistribution.integrateCoarse(
                    large ? hazards.inSinglePrecision : hazards, typeCount, horizon, cap)
                .summarize(cap);
        writeValues(summary.typeProbabilities(), offset + 2 * typeCount);
        values.rows()[offset + 3 * typeCount] = (float) summary.meanWait();
        values.rows()[offset + 3 * typeCount + 1] = (float) summary.medianWait();
      }
    }

    private void writeValues(double[] byType, int offset) {
      for (int type = 0; type < byType.length; type++) {
        values.rows()[offset + type] = (float) byType[type];
      }
    }
  }

  @Override
  public float[] ablateSenders(Ablation ablation) {
    DatasetConstants scale = ablation.scan().batch().getConstants();
    long size = (long) ablation.ranges().size() * scale.typeCount() * scale.typeCount();
    float[] evidence = HeapBuffer.allocate(size);
    DecoderWeights weights = ablation.weights();
    var job =
        new SenderAblation.Job(
            ablation,
            new DecoderWeights(
                getPacked(weights.input()),
                getOnHeap(weights.inputBias()),
                getPacked(weights.fromState()),
                getPacked(weights.fromMessages()),
                getPacked(weights.head()),
                getOnHeap(weights.headBias())),
            getOnHeap(ablation.features()),
            getOnHeap(ablation.scan().edges()),
            evidence);
    int[] starts =
        findRunStarts(ablation.ranges().size(), range -> ablation.ranges().get(range).sequence());
    runTasks(
        starts.length - 1,
        (worker, run) ->
            worker
                .getAblation(scale, ablation.scan().hidden(), ablation.mixtures().columns())
                .ablateSequence(job, starts[run], starts[run + 1]));
    return evidence;
  }

  @Override
  public HistoryTable createHistoryTable(HistoryTable.Layout layout, int capacity) {
    return new CpuHistoryTable(this, backend, layout, capacity);
  }

  /** The index of each run of equal keys among {@code count}, and then {@code count}. */
  private static int[] findRunStarts(int count, IntUnaryOperator keys) {
    return IntStream.rangeClosed(0, count)
        .filter(index ->
            index == 0 || index == count || keys.applyAsInt(index) != keys.applyAsInt(index - 1))
        .toArray();
  }

  /** Runs the tasks 0 to {@code count - 1}, each on one worker. */
  void runTasks(int count, ObjIntConsumer<InferenceWorker> task) {
    var nextTask = new AtomicInteger();
    int workerCount = Math.min(workers.size(), count);
    ParallelLoop.runTasks(
        workerCount,
        workerCount,
        worker -> {
          for (int index; (index = nextTask.getAndIncrement()) < count; ) {
            task.accept(workers.get(worker), index);
          }
        });
  }

  /** {@code matrix} itself if it is on the heap, and otherwise a copy that is. */
  Matrix getOnHeap(Matrix matrix) {
    return matrix.buffer() instanceof HeapBuffer
        ? matrix
        : HeapBuffer.wrap(backend.read(matrix), matrix.rows(), matrix.columns());
  }

  private GemmOperand getPacked(GemmOperand operand) {
    if (operand instanceof PackedOperand && backend instanceof CpuBackend) {
      return operand;
    }
    int width = workers.getFirst().loops.tiles().width();
    var packed = new PackedOperand(getOnHeap(operand.matrix()), operand.transposed(), width);
    packed.refresh();
    return packed;
  }
}
