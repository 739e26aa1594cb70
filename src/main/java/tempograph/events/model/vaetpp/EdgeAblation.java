package tempograph.events.model.vaetpp;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.DoubleToIntFunction;
import tempograph.compute.kernel.inference.Ablation;
import tempograph.compute.kernel.inference.Ablation.StepRange;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.neural.Activations;
import tempograph.events.model.neural.Architecture;
import tempograph.events.model.neural.Decoder;
import tempograph.events.model.neural.ForwardPass;

/** Measures what each sender does to each receiver, by running VAETPP again without its edges. */
public final class EdgeAblation {
  /** Edges that are all below this change nothing that a float can show. */
  private static final float MIN_EDGE = 1e-7f;

  /** Receives the sums of a block. Calls for one sequence come one after another. */
  public interface Sink {
    /** The block's values start at {@code offset}. A block may come in several parts. */
    void addBlock(int sequence, int block, float[] evidence, int offset);

    /**
     * Receives the weighted sum of the edges of a pass, by interval, receiver and sender.
     *
     * @param sequence the first sequence of the pass
     * @param weight the total weight of its sequences
     */
    default void addEdges(int sequence, double[] edgeSums, double weight) {}
  }

  private EdgeAblation() {}

  /**
   * Ablates the senders of a pass whose encoder has run.
   *
   * @param blockAt gives the block of the step that begins at a time; it must not decrease
   */
  static void measurePass(ForwardPass pass, DoubleToIntFunction blockAt, Sink sink) {
    Architecture architecture = pass.module().architecture;
    Activations activations = pass.activations();
    List<StepRange> ranges = listRanges(pass, blockAt);
    float[] edges = pass.readEdges();
    float[] evidence =
        pass.module()
            .backend
            .inference()
            .ablateSenders(
                new Ablation(
                    architecture.clocks(),
                    ((VaetppModule) pass.module()).decoder.getWeights(),
                    activations.features,
                    Decoder.getScanBuffers(pass.workspace().getBatch(), activations),
                    activations.distributions,
                    findActiveSenders(pass, edges),
                    ranges));
    int graphSize = architecture.typeCount() * architecture.typeCount();
    double[] edgeSums = new double[architecture.constants().intervalCount() * graphSize];
    VaetppRunner.addWeightedEdges(pass, edges, edgeSums);
    sink.addEdges(
        pass.getKey(0),
        edgeSums,
        pass.sequences().stream().mapToDouble(EventSequence::weight).sum());
    for (int index = 0; index < ranges.size(); index++) {
      StepRange range = ranges.get(index);
      double time = pass.sequences().get(range.sequence()).start(range.firstStep());
      sink.addBlock(
          pass.getKey(range.sequence()), blockAt.applyAsInt(time), evidence, index * graphSize);
    }
  }

  private static List<StepRange> listRanges(ForwardPass pass, DoubleToIntFunction blockAt) {
    List<StepRange> ranges = new ArrayList<>();
    for (int index = 0; index < pass.sequences().size(); index++) {
      EventSequence sequence = pass.sequences().get(index);
      int endStep = sequence.getEventCount() + (sequence.gap(sequence.getEventCount()) > 0 ? 1 : 0);
      for (int first = sequence.contextCount(), end; first < endStep; first = end) {
        int block = blockAt.applyAsInt(sequence.start(first));
        end = first + 1;
        while (end < endStep && blockAt.applyAsInt(sequence.start(end)) == block) {
          end++;
        }
        ranges.add(new StepRange(index, first, end));
      }
    }
    return ranges;
  }

  /**
   * For each sequence, the senders that have an edge to another type in an interval that has a
   * step.
   */
  private static BitSet findActiveSenders(ForwardPass pass, float[] edges) {
    DatasetConstants constants = pass.module().architecture.constants();
    int typeCount = constants.typeCount();
    int sequenceCount = pass.sequences().size();
    var active = new BitSet();
    for (int index = 0; index < sequenceCount; index++) {
      EventSequence sequence = pass.sequences().get(index);
      for (int step = 0, previous = -1; step < sequence.getStepCount(); step++) {
        int interval = constants.findInterval(sequence.start(step));
        int offset = (interval * sequenceCount + index) * typeCount * typeCount;
        for (int sender = 0; interval != previous && sender < typeCount; sender++) {
          for (int receiver = 0; receiver < typeCount; receiver++) {
            if (receiver != sender && !(edges[offset + receiver * typeCount + sender] < MIN_EDGE)) {
              active.set(index * typeCount + sender);
              break;
            }
          }
        }
        previous = interval;
      }
    }
    return active;
  }
}
