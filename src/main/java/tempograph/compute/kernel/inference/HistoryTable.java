package tempograph.compute.kernel.inference;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tempograph.compute.Clocks;
import tempograph.compute.kernel.GompertzHazard;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.kernel.sequence.SequenceBatch;

/**
 * The state of histories that are extended by sampling: decoder states, clocks, their mixtures, the
 * graph of each interval, and random counters. An {@code int[] histories} selects distinct rows of
 * the table. The matrices of a step have the rows of the selected histories, in that order.
 */
public interface HistoryTable extends AutoCloseable {
  /** The type of a sample whose hazard rate was NaN. */
  int INVALID_RATE = -2;

  /**
   * The sizes of a model. If {@code logitCount} is positive, it has one node, whose rate is split
   * among the event types by the softmax of the logits.
   *
   * @param parameterCount of each node's wait distribution: three per mixture component, or else
   *     the level and the optional slope of a {@link GompertzHazard} rate
   * @param waitUnit the unit of a Gompertz rate's waits
   * @param hostHazards replaces both families for a model with one node. The table is then on the
   *     host
   */
  record Layout(
      DatasetConstants scale,
      Clocks clocks,
      int hidden,
      int parameterCount,
      int markCount,
      int logitCount,
      double waitUnit,
      @Nullable HostHazards hostHazards) {
    public boolean hasMixtures() {
      return parameterCount >= 3;
    }

    /** The floats that the table holds for each history. */
    public long countFloatsPerHistory() {
      long nodeCount = scale.typeCount();
      return nodeCount * (hidden + nodeCount * (parameterCount + scale.intervalCount()))
          + logitCount;
    }
  }

  /** Decodes a wait distribution that no kernel knows. It is thread-safe. */
  interface HostHazards {
    /** The hazards of the event types, from {@code elapsed} after the step. */
    HazardFunction decodeHazards(float[] parameters, float[] logits, double elapsed);
  }

  /** Contiguous node matrices of states and wait distributions, and a row of logits per slot. */
  record DecoderOutputs(Matrix states, Matrix parameters, Matrix logits) {}

  /** Row {@code history} of the table continues the batch's {@code sequence}. */
  record Start(int history, int sequence, SamplingRule rule) {}

  /**
   * One entry per selected history.
   *
   * @param types {@link EventSequence#NO_EVENT} where the history has ended, or {@link
   *     #INVALID_RATE}
   * @param probabilities of the condition {@link SamplingRule#nonEmpty}, or 1 without it
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Samples(double[] times, int[] types, double[] probabilities) {}

  /**
   * Initializes histories from the last step of an indexed batch. {@link #setGraphs} sets their
   * graphs.
   */
  void startHistories(List<Start> starts, SequenceBatch batch, DecoderOutputs outputs);

  /** Copies the graphs of the batch's {@code sequences[i]} to {@code histories[i]}. */
  void setGraphs(int[] histories, int[] sequences, SequenceBatch batch, Matrix edges);

  /** Samples the next event of each history, as {@link EventSampler} defines it. */
  Samples sampleEvents(int[] histories);

  /**
   * Writes the decoder's inputs for the step that each history's latest sample begins.
   *
   * @param marks {@link Layout#markCount} for each history
   * @param features gets those of {@link SequenceBatch#index}, then the marks. Any further columns
   *     get the event's type, as {@link SequenceBatch#index(Matrix, Matrix)} writes it
   * @param edges gets the graph of the sample's interval
   */
  void loadStep(int[] histories, float[] marks, Matrix features, Matrix states, Matrix edges);

  /** Stores the outputs of that step, and restarts the clock of the sampled type. */
  void storeStep(int[] histories, DecoderOutputs outputs);

  @Override
  void close();
}
