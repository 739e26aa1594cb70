package tempograph.events.model.hawkes;

import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.SparseSession.StepScores;

/** Computes the terms of one sequence's log-likelihood. */
final class SequenceScorer {
  private final KernelIndex kernels;
  private final TimeBasis basis;
  private final EventSequence sequence;

  /** By step: the cumulative hazard, and the change in the bins' total rate within the step. */
  private final double[] hazards;

  private final double[] rateChanges;

  /** By bin: the step in which the latest event's delay enters it. */
  private final int[] entrySteps;

  private SequenceScorer(KernelIndex kernels, EventSequence sequence) {
    this.kernels = kernels;
    this.sequence = sequence;
    basis = kernels.basis;
    hazards = new double[sequence.getStepCount()];
    rateChanges = new double[sequence.getStepCount()];
    entrySteps = new int[basis.getBinCount() + 1];
  }

  static StepScores scoreSteps(KernelIndex kernels, EventSequence sequence) {
    return new SequenceScorer(kernels, sequence).computeScores();
  }

  private StepScores computeScores() {
    int first = sequence.contextCount();
    var scores =
        new StepScores(
            new double[sequence.getStepCount() - first], new double[sequence.countScoredEvents()]);
    var history = new SequenceHistory(kernels);
    var pendingOffspring = new double[basis.decays().length];
    double binRate = 0;
    for (int step = 0; step < sequence.getStepCount(); step++) {
      history.addEvent(sequence, step);
      if (sequence.getFiredType(step) != EventSequence.NO_EVENT) {
        addOffspring(step, pendingOffspring);
      }
      double gap = sequence.gap(step);
      double excited = Math.max(hazards[step] + binRate * gap, 0);
      binRate += rateChanges[step];
      for (int decay = 0; decay < pendingOffspring.length; decay++) {
        double exponent = basis.decays()[decay] * gap;
        double born =
            pendingOffspring[decay]
                * (exponent < SourceHistory.MAX_DECAY_EXPONENT ? -Math.expm1(-exponent) : 1);
        excited += born;
        pendingOffspring[decay] -= born;
      }
      if (step >= first) {
        scores.cumulativeHazards()[step - first] =
            excited + kernels.totalBackground.integrateRate(basis, sequence.start(step), gap);
        if (step < sequence.getEventCount()) {
          scores.logRates()[step - first] =
              Math.log(history.computeRate(sequence.getNextType(step), sequence.times()[step]));
        }
      }
    }
    return scores;
  }

  /** Records each change of rate that the event at the start of {@code step} causes. */
  private void addOffspring(int step, double[] pendingOffspring) {
    double time = sequence.start(step);
    DelayProfile offspring = kernels.getTotalOffspring(sequence.getFiredType(step), time);
    for (int decay = 0; decay < pendingOffspring.length; decay++) {
      pendingOffspring[decay] += offspring.decayWeights()[decay];
    }
    double previousRate = 0;
    for (int bin = offspring.firstBin();
        offspring.hasBins() && bin <= offspring.getEndBin();
        bin++) {
      double entryTime = time + basis.getBinStart(bin);
      if (entryTime >= sequence.end()) {
        return;
      }
      int entryStep = Math.max(entrySteps[bin], step);
      while (entryStep < sequence.getEventCount() && sequence.times()[entryStep] <= entryTime) {
        entryStep++;
      }
      entrySteps[bin] = entryStep;
      double rate = offspring.getBinWeight(bin) / basis.getBinWidth(bin);
      double stepEnd =
          entryStep < sequence.getEventCount() ? sequence.times()[entryStep] : sequence.end();
      hazards[entryStep] += (rate - previousRate) * (stepEnd - entryTime);
      rateChanges[entryStep] += rate - previousRate;
      previousRate = rate;
    }
  }
}
