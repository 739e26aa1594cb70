package tempograph.compute.cpu.inference;

import org.jspecify.annotations.Nullable;
import tempograph.compute.Clocks;
import tempograph.compute.cpu.loops.LoopSet;
import tempograph.compute.kernel.sequence.DatasetConstants;

/** The scratch memory of one thread's inference kernels, kept while the model's sizes are equal. */
final class InferenceWorker {
  final LoopSet loops;
  private @Nullable MixtureHazards hazards;
  private @Nullable SenderAblation ablation;

  InferenceWorker(LoopSet loops) {
    this.loops = loops;
  }

  MixtureHazards getHazards(DatasetConstants scale, Clocks clocks, int parameterCount) {
    if (hazards == null || !hazards.matches(scale, clocks, parameterCount)) {
      hazards = new MixtureHazards(scale, clocks, parameterCount / 3, loops);
    }
    return hazards;
  }

  SenderAblation getAblation(DatasetConstants scale, int hidden, int parameterCount) {
    if (ablation == null || !ablation.matches(scale, hidden, parameterCount)) {
      ablation = new SenderAblation(scale, hidden, parameterCount, loops);
    }
    return ablation;
  }
}
