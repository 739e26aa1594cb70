package tempograph.events.model.vaetpp;

import java.util.List;
import tempograph.compute.kernel.sequence.DatasetConstants;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;
import tempograph.events.model.neural.ForwardPass;

/** The log-likelihood terms of one pass, under the prior's graph. */
public final class PassLikelihood {
  private final PackedSequenceLayout packing;
  private final DatasetConstants constants;
  private final float[] terms;

  public PassLikelihood(PackedSequenceLayout packing, DatasetConstants constants, float[] terms) {
    this.packing = packing;
    this.constants = constants;
    this.terms = terms;
  }

  public static PassLikelihood read(ForwardPass pass) {
    return new PassLikelihood(
        pass.packing(), pass.module().architecture.constants(), pass.readLikelihoodTerms());
  }

  public List<EventSequence> getSequences() {
    return packing.getSequences();
  }

  /**
   * The weighted log-likelihood of what follows {@code step}: an event, or no event until the end.
   */
  public double getStepTerm(int sequence, int step) {
    int node = packing.slot(step, sequence) * constants.typeCount();
    double sum = 0;
    for (int receiver = 0; receiver < constants.typeCount(); receiver++) {
      sum += terms[node + receiver];
    }
    return sum;
  }

  public double sumTerms(int sequence) {
    double sum = 0;
    for (int step = 0; step < getSequences().get(sequence).getStepCount(); step++) {
      sum += getStepTerm(sequence, step);
    }
    return sum;
  }
}
