package tempograph.compute.cpu.inference;

import static tempograph.compute.cpu.loops.HeapBuffer.at;
import static tempograph.compute.cpu.loops.HeapBuffer.floats;

import java.util.List;
import java.util.stream.IntStream;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.GompertzHazard;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.inference.EventSampler;
import tempograph.compute.kernel.inference.HazardFunction;
import tempograph.compute.kernel.inference.HistoryTable;
import tempograph.compute.kernel.inference.SamplingRule;
import tempograph.compute.kernel.inference.SplitHazardFunction;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** A history table on the heap. */
final class CpuHistoryTable implements HistoryTable {
  private final CpuInference kernels;
  private final Backend backend;
  private final Layout layout;
  private final DatasetConstants scale;
  private final int nodeCount;

  /** By type: where its clock starts in {@link Row#clockParameters}. */
  private final int[] clockOffsets;

  private final Row[] rows;

  private final class Row {
    final float[] states = new float[nodeCount * layout.hidden()];
    final float[] clockParameters = new float[nodeCount * nodeCount * layout.parameterCount()];
    final float[] graphs = new float[scale.intervalCount() * nodeCount * nodeCount];
    final float[] logits = new float[layout.logitCount()];
    final ClockOrder order = new ClockOrder(nodeCount);
    EventSampler sampler = new EventSampler(new SamplingRule(0, 0, 0, false, 0), 1);
    double stepStart;
    int sampledType;

    int getSampledNode() {
      return layout.logitCount() > 0 ? 0 : sampledType;
    }

    /** Copies the wait distributions of a slot to the clock of {@code node}. */
    void storeClock(int node, Matrix parameters, int slot) {
      System.arraycopy(
          floats(parameters),
          at(parameters, slot * nodeCount),
          clockParameters,
          clockOffsets[node],
          nodeCount * layout.parameterCount());
    }

    void storeStates(DecoderOutputs outputs, int slot) {
      Matrix source = outputs.states();
      System.arraycopy(floats(source), at(source, slot * nodeCount), states, 0, states.length);
      if (logits.length > 0) {
        source = outputs.logits();
        System.arraycopy(floats(source), at(source, slot), logits, 0, logits.length);
      }
    }
  }

  CpuHistoryTable(CpuInference kernels, Backend backend, Layout layout, int capacity) {
    this.kernels = kernels;
    this.backend = backend;
    this.layout = layout;
    scale = layout.scale();
    nodeCount = scale.typeCount();
    clockOffsets =
        IntStream.range(0, nodeCount)
            .map(node -> node * nodeCount * layout.parameterCount())
            .toArray();
    rows = IntStream.range(0, capacity).mapToObj(_ -> new Row()).toArray(Row[]::new);
  }

  @Override
  public void startHistories(List<Start> starts, SequenceBatch batch, DecoderOutputs outputs) {
    DecoderOutputs source = getOnHeap(outputs);
    for (Start start : starts) {
      Row row = rows[start.history()];
      EventSequence sequence = batch.getLayout().getSequences().get(start.sequence());
      int[] lastSteps = new int[nodeCount];
      row.order.reset(sequence.origin());
      for (int step = 1; step < sequence.getStepCount(); step++) {
        lastSteps[sequence.getFiredType(step)] = step;
        row.order.restartClock(sequence.getFiredType(step), sequence.start(step));
      }
      for (int node = 0; node < nodeCount; node++) {
        int slot = batch.getLayout().slot(lastSteps[node], start.sequence());
        row.storeClock(node, source.parameters(), slot);
      }
      row.storeStates(source, batch.getLayout().slot(sequence.getEventCount(), start.sequence()));
      row.stepStart = sequence.start(sequence.getEventCount());
      row.sampler = new EventSampler(start.rule(), Math.max(nodeCount, layout.logitCount()));
    }
  }

  @Override
  public void setGraphs(int[] histories, int[] sequences, SequenceBatch batch, Matrix edges) {
    Matrix source = kernels.getOnHeap(edges);
    int graphSize = nodeCount * nodeCount;
    for (int index = 0; index < histories.length; index++) {
      for (int interval = 0; interval < scale.intervalCount(); interval++) {
        System.arraycopy(
            floats(source),
            at(source, (interval * batch.getSequenceCount() + sequences[index]) * graphSize),
            rows[histories[index]].graphs,
            interval * graphSize,
            graphSize);
      }
    }
  }

  @Override
  public Samples sampleEvents(int[] histories) {
    int count = histories.length;
    var samples = new Samples(new double[count], new int[count], new double[count]);
    kernels.runTasks(
        count,
        (worker, index) -> {
          Row row = rows[histories[index]];
          double origin = row.sampler.getOrigin(row.stepStart);
          row.sampledType = row.sampler.sampleEvent(loadHazards(worker, row, origin), origin);
          samples.types()[index] = row.sampledType;
          samples.times()[index] = row.sampledType < 0 ? 0 : row.sampler.getTime();
          samples.probabilities()[index] = row.sampler.getProbability();
        });
    return samples;
  }

  private HazardFunction loadHazards(InferenceWorker worker, Row row, double origin) {
    if (layout.hostHazards() != null) {
      return layout
          .hostHazards()
          .decodeHazards(row.clockParameters, row.logits, origin - row.stepStart);
    }
    if (!layout.hasMixtures()) {
      double slope = layout.parameterCount() > 1 ? row.clockParameters[1] : 0;
      return new SplitHazardFunction(
          new GompertzHazards(
              row.clockParameters[0], slope, origin - row.stepStart, layout.waitUnit()),
          row.logits);
    }
    MixtureHazards hazards = worker.getHazards(scale, layout.clocks(), layout.parameterCount());
    hazards.setParameters(row.clockParameters, layout.parameterCount());
    int graphOffset = scale.findInterval(row.stepStart) * nodeCount * nodeCount;
    hazards.loadStep(row.order, origin, clockOffsets, row.graphs, graphOffset);
    return layout.logitCount() > 0 ? new SplitHazardFunction(hazards, row.logits) : hazards;
  }

  /** The rate of one node, from {@code elapsed} after its step. */
  private record GompertzHazards(double level, double slope, double elapsed, double unit)
      implements HazardFunction {
    @Override
    public void computeCumulativeHazards(double wait, double[] byType) {
      byType[0] =
          GompertzHazard.computeCumulativeHazard(level, slope, (elapsed + wait) / unit)
              - GompertzHazard.computeCumulativeHazard(level, slope, elapsed / unit);
    }

    @Override
    public void computeLogRates(double wait, double[] byType) {
      byType[0] =
          GompertzHazard.computeLogRate(level, slope, (elapsed + wait) / unit) - Math.log(unit);
    }
  }

  @Override
  public void loadStep(
      int[] histories, float[] marks, Matrix features, Matrix states, Matrix edges) {
    int graphSize = nodeCount * nodeCount;
    float[] featureValues = new float[Math.toIntExact(features.size())];
    int markCount = layout.markCount();
    int firstTypeColumn = SequenceBatch.FEATURE_COUNT + markCount;
    int typeWidth = features.columns() - firstTypeColumn;
    float[] graphs = new float[histories.length * graphSize];
    float[] stateValues = new float[Math.toIntExact(states.size())];
    for (int index = 0; index < histories.length; index++) {
      Row row = rows[histories[index]];
      double time = row.sampler.getTime();
      int first = index * nodeCount * features.columns();
      scale.writePhases(time, featureValues, first + 2);
      for (int node = 0; node < nodeCount; node++) {
        int offset = first + node * features.columns();
        featureValues[offset + 1] = (float) scale.standardise(time - row.order.startTimes[node]);
        System.arraycopy(
            featureValues, first + 2, featureValues, offset + 2, SequenceBatch.FEATURE_COUNT - 2);
        if (typeWidth > 0) {
          featureValues[offset + firstTypeColumn + row.sampledType % typeWidth] = 1;
        }
      }
      int fired = first + row.getSampledNode() * features.columns();
      featureValues[fired] = 1;
      System.arraycopy(
          marks, index * markCount, featureValues, fired + SequenceBatch.FEATURE_COUNT, markCount);
      System.arraycopy(
          row.graphs, scale.findInterval(time) * graphSize, graphs, index * graphSize, graphSize);
      System.arraycopy(row.states, 0, stateValues, index * row.states.length, row.states.length);
    }
    backend.write(featureValues, features);
    backend.write(stateValues, states);
    backend.write(graphs, edges.reshape(1, graphs.length));
  }

  @Override
  public void storeStep(int[] histories, DecoderOutputs outputs) {
    DecoderOutputs source = getOnHeap(outputs);
    for (int index = 0; index < histories.length; index++) {
      Row row = rows[histories[index]];
      row.stepStart = row.sampler.getTime();
      row.order.restartClock(row.getSampledNode(), row.stepStart);
      row.storeClock(row.getSampledNode(), source.parameters(), index);
      row.storeStates(source, index);
    }
  }

  private DecoderOutputs getOnHeap(DecoderOutputs outputs) {
    return new DecoderOutputs(
        kernels.getOnHeap(outputs.states()),
        kernels.getOnHeap(outputs.parameters()),
        layout.logitCount() > 0 ? kernels.getOnHeap(outputs.logits()) : outputs.logits());
  }

  @Override
  public void close() {
    // The garbage collector frees the heap.
  }
}
