package tempograph.compute.check;

import static tempograph.compute.check.BufferLayout.PACKED;
import static tempograph.compute.check.BufferLayout.STRIDED;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import tempograph.compute.Clocks;
import tempograph.compute.kernel.DecoderScanBuffers;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.inference.Ablation;
import tempograph.compute.kernel.inference.Ablation.StepRange;
import tempograph.compute.kernel.inference.DecoderWeights;
import tempograph.compute.kernel.inference.HazardQueries;
import tempograph.compute.kernel.inference.HazardValues;
import tempograph.compute.kernel.inference.HistoryTable;
import tempograph.compute.kernel.inference.HistoryTable.DecoderOutputs;
import tempograph.compute.kernel.inference.HistoryTable.Samples;
import tempograph.compute.kernel.inference.HistoryTable.Start;
import tempograph.compute.kernel.inference.InferenceKernels;
import tempograph.compute.kernel.inference.SamplingRule;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** Cases for {@link InferenceKernels}. */
final class InferenceCases {
  private static final int HIDDEN_SIZE = 8;
  private static final int MARK_COUNT = 2;

  private InferenceCases() {}

  static List<KernelCase> listAll() {
    return List.of(
        createHazardCase(BatchFixture.ONE_TYPE, 16, Clocks.HEARD, 0, PACKED),
        createHazardCase(BatchFixture.SEVEN_TYPES, 5, Clocks.HEARD, 0, STRIDED),
        createHazardCase(BatchFixture.RELOADED, 3, Clocks.OWN, 0, PACKED),
        createHazardCase(BatchFixture.THIRTY_THREE_TYPES, 1, Clocks.HEARD, 0, PACKED),
        createHazardCase(BatchFixture.TINY, 4, Clocks.HEARD, -20, PACKED),
        createHazardCase(BatchFixture.TINY, 4, Clocks.HEARD, 12, PACKED),
        createAblationCase(BatchFixture.FIVE_TYPES, Clocks.HEARD),
        createAblationCase(BatchFixture.TINY, Clocks.OWN),
        createAblationCase(BatchFixture.TWENTY_TYPES, Clocks.HEARD),
        createSamplingCase(BatchFixture.SEVEN_TYPES, 12, 0),
        createSamplingCase(BatchFixture.THIRTY_THREE_TYPES, 3, 0),
        createSamplingCase(BatchFixture.ONE_TYPE, 6, 3),
        createSamplingCase(BatchFixture.ONE_TYPE, 2, 3),
        createSamplingCase(BatchFixture.ONE_TYPE, 1, 3));
  }

  /** A {@code meanOffset} far from zero puts every wait in a tail of its mixture. */
  private static KernelCase createHazardCase(
      BatchFixture fixture,
      int componentCount,
      Clocks clocks,
      int meanOffset,
      BufferLayout layout) {
    return new KernelCase(
        "hazards: %s, %d components, %s, means near %d"
            .formatted(fixture, componentCount, clocks, meanOffset),
        layout,
        run -> {
          SequenceBatch batch = fixture.createIndexedBatch(run);
          Random random = run.generator.random;
          Matrix edges =
              run.createInput(
                  MatrixShape.ofPairColumn(batch), run.generator.createEdges(batch, true));
          Matrix mixtures =
              run.createInput(
                  MatrixShape.ofNodes(batch, 3 * componentCount),
                  (_, column) ->
                      0.7 * random.nextGaussian()
                          + (column / componentCount == 1 ? meanOffset : 0));
          var queries = new HazardQueries(0, 5);
          for (int sequence = 0; sequence < batch.getSequenceCount(); sequence++) {
            for (int step = 0;
                step < batch.getLayout().getSequences().get(sequence).getStepCount();
                step++) {
              // Quadrature is ill-conditioned where the cumulative hazard is below rounding.
              double horizon = meanOffset > 0 || step > 2 ? HazardQueries.NO_HORIZON : 3 + 4 * step;
              queries.add(sequence, step, Math.exp(random.nextDouble(-9, 1)), horizon);
            }
          }
          HazardValues values =
              run.backend.inference().evaluateHazards(batch, clocks, mixtures, edges, queries);
          int typeCount = values.typeCount();
          run.record("cumulative hazards", selectColumns(values, 0, typeCount, 1e-9f));
          run.record("log rates", selectColumns(values, typeCount, typeCount, 0));
          run.record("probabilities", selectColumns(values, 2 * typeCount, typeCount, 0));
          run.record("waits", selectColumns(values, 3 * typeCount, 2, 0));
        });
  }

  /** The last value is {@code minScale}, so that errors are relative to at least that. */
  private static float[] selectColumns(HazardValues values, int first, int count, float minScale) {
    int columnCount = HazardValues.countColumns(values.typeCount());
    int rowCount = values.rows().length / columnCount;
    float[] selected = new float[rowCount * count + 1];
    for (int row = 0; row < rowCount; row++) {
      System.arraycopy(values.rows(), row * columnCount + first, selected, row * count, count);
    }
    selected[rowCount * count] = minScale;
    return selected;
  }

  private static KernelCase createAblationCase(BatchFixture fixture, Clocks clocks) {
    return new KernelCase(
        "ablation: " + fixture + ", " + clocks,
        PACKED,
        run -> {
          SequenceBatch batch = fixture.createIndexedBatch(run);
          int typeCount = batch.getConstants().typeCount();
          int featureCount = SequenceBatch.FEATURE_COUNT + MARK_COUNT;
          var weights =
              new DecoderWeights(
                  createWeights(run, 6 * HIDDEN_SIZE, featureCount),
                  run.createInput(
                      MatrixShape.of(typeCount, 6 * HIDDEN_SIZE), run.generator.createNormal(0.5)),
                  createWeights(run, 5 * HIDDEN_SIZE, HIDDEN_SIZE),
                  createWeights(run, 3 * HIDDEN_SIZE, HIDDEN_SIZE),
                  createWeights(run, 9, HIDDEN_SIZE),
                  run.createInput(MatrixShape.of(1, 9), run.generator.createNormal(0.5)));
          var scan =
              new DecoderScanBuffers(
                  batch,
                  run.createInput(
                      MatrixShape.ofPairColumn(batch), run.generator.createEdges(batch, false)),
                  run.createOutput(MatrixShape.ofNodes(batch, 6 * HIDDEN_SIZE)),
                  run.createOutput(MatrixShape.ofNodes(batch, HIDDEN_SIZE)),
                  run.createOutput(MatrixShape.ofNodes(batch, HIDDEN_SIZE)),
                  run.createOutput(MatrixShape.ofNodes(batch, HIDDEN_SIZE)),
                  run.createOutput(
                      MatrixShape.of(batch.getSequenceCount() * typeCount, HIDDEN_SIZE)));
          var senders = new BitSet();
          for (int index = 0; index < batch.getSequenceCount() * typeCount; index++) {
            senders.set(index, index % 7 != 3);
          }
          float[] evidence =
              run.backend
                  .inference()
                  .ablateSenders(
                      new Ablation(
                          clocks,
                          weights,
                          run.createInput(
                              MatrixShape.of(batch.getNodeCount(), featureCount),
                              run.generator.createNormal(1)),
                          scan,
                          run.createOutput(MatrixShape.ofNodes(batch, 9)),
                          senders,
                          listRanges(batch)));
          run.record("evidence", evidence);
        });
  }

  private static GemmOperand createWeights(KernelCaseRun run, int outputCount, int inputCount) {
    MatrixInitializer values = run.generator.createNormal(0.7 / Math.sqrt(inputCount));
    return run.createOperand(
        run.createInput(MatrixShape.of(outputCount, inputCount), values), true);
  }

  private static List<StepRange> listRanges(SequenceBatch batch) {
    List<StepRange> ranges = new ArrayList<>();
    for (int index = 0; index < batch.getSequenceCount(); index++) {
      EventSequence sequence = batch.getLayout().getSequences().get(index);
      int endStep = sequence.getEventCount() + (sequence.gap(sequence.getEventCount()) > 0 ? 1 : 0);
      for (int first = sequence.contextCount(); first < endStep; first += 3) {
        ranges.add(new StepRange(index, first, Math.min(first + 3, endStep)));
      }
    }
    return ranges;
  }

  private static KernelCase createSamplingCase(
      BatchFixture fixture, int parameterCount, int logitCount) {
    return new KernelCase(
        "sampling: %s, %d parameters, %d logits".formatted(fixture, parameterCount, logitCount),
        PACKED,
        run -> {
          SequenceBatch batch = fixture.createIndexedBatch(run);
          var layout =
              new HistoryTable.Layout(
                  batch.getConstants(),
                  Clocks.HEARD,
                  HIDDEN_SIZE,
                  parameterCount,
                  MARK_COUNT,
                  logitCount,
                  3,
                  null);
          List<Start> starts = listStarts(batch, run.generator.random);
          int[] histories = starts.stream().mapToInt(Start::history).toArray();
          try (HistoryTable table =
              run.backend.inference().createHistoryTable(layout, histories.length)) {
            table.startHistories(
                starts, batch, createOutputs(run, layout, batch.getLayout().getSlotCount()));
            table.setGraphs(
                histories,
                starts.stream().mapToInt(Start::sequence).toArray(),
                batch,
                run.createInput(
                    MatrixShape.ofPairColumn(batch), run.generator.createEdges(batch, true)));
            for (int step = 0; step < 2 && histories.length > 0; step++) {
              histories = runSamplingStep(run, layout, table, histories, "step " + step + ": ");
            }
          }
        });
  }

  /** Two histories for each sequence, in the reverse order of the table, with every rule. */
  private static List<Start> listStarts(SequenceBatch batch, Random random) {
    int count = 2 * batch.getSequenceCount();
    List<Start> starts = new ArrayList<>();
    for (int index = 0; index < count; index++) {
      EventSequence sequence = batch.getLayout().getSequences().get(index / 2);
      double from = sequence.start(sequence.getEventCount()) + index % 2;
      var rule =
          new SamplingRule(
              from,
              from + (index % 3 == 1 ? 0.5 : 20),
              index % 4 == 3 ? 1e3 : 0,
              index % 3 == 1,
              random.nextLong());
      starts.add(new Start(count - 1 - index, index / 2, rule));
    }
    return starts;
  }

  private static DecoderOutputs createOutputs(
      KernelCaseRun run, HistoryTable.Layout layout, int slotCount) {
    int nodeCount = slotCount * layout.scale().typeCount();
    return new DecoderOutputs(
        run.createInput(
            MatrixShape.ofContiguous(nodeCount, HIDDEN_SIZE), run.generator.createNormal(1)),
        run.createInput(
            MatrixShape.ofContiguous(nodeCount, layout.parameterCount()),
            run.generator.createNormal(0.7)),
        run.createInput(
            MatrixShape.ofContiguous(slotCount, Math.max(layout.logitCount(), 1)),
            run.generator.createNormal(1)));
  }

  /** Returns the histories that got an event. */
  private static int[] runSamplingStep(
      KernelCaseRun run,
      HistoryTable.Layout layout,
      HistoryTable table,
      int[] histories,
      String prefix) {
    Samples samples = table.sampleEvents(histories);
    float[] times = new float[histories.length];
    float[] types = new float[histories.length];
    float[] probabilities = new float[histories.length];
    for (int index = 0; index < histories.length; index++) {
      times[index] = (float) samples.times()[index];
      types[index] = (float) samples.types()[index];
      probabilities[index] = (float) samples.probabilities()[index];
    }
    run.record(prefix + "times", times);
    run.record(prefix + "types", types);
    run.record(prefix + "probabilities", probabilities);
    int[] active =
        IntStream.range(0, histories.length)
            .filter(index -> samples.types()[index] >= 0)
            .map(index -> histories[index])
            .toArray();
    if (active.length == 0) {
      return active;
    }
    DatasetConstants constants = layout.scale();
    int nodeCount = active.length * constants.typeCount();
    Matrix features =
        run.createOutput(
            MatrixShape.of(
                nodeCount,
                SequenceBatch.FEATURE_COUNT + MARK_COUNT + Math.max(layout.logitCount(), 2)));
    Matrix states = run.createOutput(MatrixShape.ofContiguous(nodeCount, HIDDEN_SIZE));
    Matrix edges = run.createOutput(MatrixShape.ofContiguous(nodeCount * constants.typeCount(), 1));
    float[] marks = new float[active.length * MARK_COUNT];
    for (int index = 0; index < marks.length; index++) {
      marks[index] = (float) run.generator.random.nextGaussian();
    }
    table.loadStep(active, marks, features, states, edges);
    run.record(prefix + "features", features);
    run.record(prefix + "states", states);
    run.record(prefix + "edges", edges);
    table.storeStep(active, createOutputs(run, layout, active.length));
    return active;
  }
}
