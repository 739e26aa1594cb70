package tempograph.events.model.neural;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;

/** The result of a forward pass on a replica. It is valid until that replica's next pass. */
public record ForwardPass(
    NetworkModule module,
    PackedSequenceLayout packing,
    ActivationWorkspace workspace,
    Activations activations) {
  public List<EventSequence> sequences() {
    return packing.getSequences();
  }

  /** The caller's {@link BatchItem#key} for the sequence at {@code index}. */
  public int getKey(int index) {
    return (int) packing.noiseKey(index);
  }

  public float[] readLikelihoodTerms() {
    return read(activations.likelihoodTerms);
  }

  public float[] readEdges() {
    return read(activations.edges);
  }

  float[] readStates() {
    return read(activations.states);
  }

  DecoderOutputs readOutputs() {
    return new DecoderOutputs(
        module.architecture, read(activations.distributions), read(activations.headOutputs));
  }

  /** The outputs without the wait distributions, which stay on the backend. */
  DecoderOutputs readHeadOutputs() {
    return new DecoderOutputs(module.architecture, new float[0], read(activations.headOutputs));
  }

  /** One sequence's graph in each interval. */
  private float[][] copyGraphs(float[] edges, int index) {
    DatasetConstants constants = module.architecture.constants();
    float[][] graphs = new float[constants.intervalCount()][];
    Arrays.setAll(
        graphs,
        interval ->
            DecoderOutputs.copyRow(
                edges,
                interval * sequences().size() + index,
                constants.typeCount() * constants.typeCount()));
    return graphs;
  }

  /**
   * Advances {@code tracker} through a sequence, and calls {@code onScoredStep} for each scored
   * step.
   */
  void traceSequence(
      int index,
      DecoderOutputs outputs,
      float[] edges,
      StepTracker tracker,
      IntConsumer onScoredStep) {
    EventSequence chunk = sequences().get(index);
    DatasetConstants constants = module.architecture.constants();
    float[][] graphs = copyGraphs(edges, index);
    for (int step = 0; step < SequenceChunker.getEndStep(chunk, module.architecture); step++) {
      double time = chunk.start(step);
      tracker.advance(
          time,
          chunk.getFiredType(step),
          outputs,
          packing.slot(step, index),
          graphs[constants.findInterval(time)]);
      if (step >= chunk.contextCount()) {
        onScoredStep.accept(step);
      }
    }
  }

  private float[] read(Matrix matrix) {
    return matrix.size() == 0
        ? new float[0]
        : module.backend.read(matrix.reshape(1, Math.toIntExact(matrix.size())));
  }
}
