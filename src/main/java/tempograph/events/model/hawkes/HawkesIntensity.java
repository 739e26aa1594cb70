package tempograph.events.model.hawkes;

import static tempograph.events.model.hawkes.TriggerKernel.ANY_SOURCE;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.events.model.Hazards;
import tempograph.math.ArrayMath;
import tempograph.math.VectorMath;

/**
 * The hazards of all types in one step of a sequence. The state is updated only when it is read, so
 * unread steps cost nothing per type. After one read, several threads may read the same step.
 */
final class HawkesIntensity implements Hazards {
  /** A kernel whose bins have offspring pending at the start of the step. */
  private record ActiveKernel(TriggerKernel kernel, SourceHistory events, double pending) {}

  private final KernelIndex kernels;
  private final TimeBasis basis;
  private final EventSequence sequence;
  private final SequenceHistory history;

  /** The expected offspring of the decays after {@link #now}, by decay and target. */
  private final double[][] pendingOffspring;

  private final Set<Integer> recentSources = new LinkedHashSet<>();
  private final List<ActiveKernel> activeKernels = new ArrayList<>();
  private int step;
  private int absorbedStepCount;
  private double now;

  HawkesIntensity(KernelIndex kernels, EventSequence sequence) {
    this.kernels = kernels;
    this.sequence = sequence;
    basis = kernels.basis;
    history = new SequenceHistory(kernels);
    pendingOffspring = new double[basis.decays().length][kernels.getTypeCount()];
    now = sequence.origin();
  }

  /** Steps must not decrease. */
  HawkesIntensity moveToStep(int newStep) {
    step = newStep;
    return this;
  }

  private void absorbEvents() {
    if (absorbedStepCount > step) {
      return;
    }
    double[] factors = computeDecayFactors(sequence.start(step) - now);
    now = sequence.start(step);
    for (int decay = 0; decay < factors.length; decay++) {
      double[] pending = pendingOffspring[decay];
      for (int target = 0; target < pending.length; target++) {
        // Denormal values are slow.
        pending[target] = pending[target] < 1e-200 ? 0 : factors[decay] * pending[target];
      }
    }
    var anySourceFactors = new double[factors.length];
    for (; absorbedStepCount <= step; absorbedStepCount++) {
      int type = sequence.getFiredType(absorbedStepCount);
      if (type != EventSequence.NO_EVENT) {
        history.addEvent(sequence, absorbedStepCount);
        double time = sequence.start(absorbedStepCount);
        factors = computeDecayFactors(now - time);
        addOffspring(type, basis.findInterval(time), factors);
        VectorMath.addScaled(1, factors, anySourceFactors);
        if (kernels.hasBins(type)) {
          recentSources.add(type);
        }
      }
    }
    addOffspring(ANY_SOURCE, 0, anySourceFactors);
    activeKernels.clear();
    recentSources.removeIf(source -> !activateKernels(source));
  }

  private double[] computeDecayFactors(double elapsed) {
    var factors = new double[pendingOffspring.length];
    basis.computeDecayFactors(elapsed, factors);
    return factors;
  }

  private void addOffspring(int source, int interval, double[] factors) {
    for (TriggerKernel kernel : kernels.getOutgoing(source)) {
      double[] weights = kernel.offspring().decayWeights();
      for (int decay = 0; decay < factors.length && kernel.appliesTo(interval); decay++) {
        pendingOffspring[decay][kernel.target()] += factors[decay] * weights[decay];
      }
    }
  }

  /** Returns whether any kernel of {@code source} is active. */
  private boolean activateKernels(int source) {
    int previousCount = activeKernels.size();
    for (TriggerKernel kernel : kernels.getOutgoing(source)) {
      SourceHistory events = kernel.offspring().hasBins() ? history.findEvents(kernel) : null;
      double pending =
          events == null ? 0 : events.computePendingBinOffspring(kernel.offspring(), now);
      if (events != null && pending > 0) {
        activeKernels.add(new ActiveKernel(kernel, events, pending));
      }
    }
    return activeKernels.size() > previousCount;
  }

  @Override
  public void computeCumulativeHazards(double wait, double[] byType) {
    absorbEvents();
    setBackgrounds(wait, profile -> profile.integrateRate(basis, now, wait), byType);
    addDecays(rate -> -Math.expm1(-rate * wait), byType);
    for (ActiveKernel active : activeKernels) {
      double left = active.events.computePendingBinOffspring(active.kernel.offspring(), now + wait);
      byType[active.kernel.target()] += Math.max(active.pending - left, 0);
    }
  }

  @Override
  public void computeLogRates(double wait, double[] byType) {
    computeRates(wait, byType);
    for (int target = 0; target < kernels.getTypeCount(); target++) {
      byType[target] = Math.log(byType[target]);
    }
  }

  /** This needs no logarithm or exponential per type. */
  @Override
  public TypeRate computeShares(int type, double wait, double[] shares) {
    computeRates(wait, shares);
    double logRate = Math.log(shares[type]);
    double totalRate = ArrayMath.sum(shares);
    for (int target = 0; target < shares.length; target++) {
      shares[target] /= totalRate;
    }
    return new TypeRate(logRate, logRate - Math.log(totalRate));
  }

  private void computeRates(double wait, double[] byType) {
    absorbEvents();
    setBackgrounds(1, profile -> profile.computeRate(basis, now + wait), byType);
    addDecays(rate -> rate * Math.exp(-rate * wait), byType);
    for (ActiveKernel active : activeKernels) {
      byType[active.kernel.target()] +=
          active.events.computeBinRate(active.kernel.offspring(), now + wait);
    }
  }

  private void setBackgrounds(
      double constantFactor, ToDoubleFunction<PhaseProfile> toCyclicFactor, double[] byType) {
    double[] cyclicFactors = kernels.profiles.stream().mapToDouble(toCyclicFactor).toArray();
    for (int target = 0; target < kernels.getTypeCount(); target++) {
      byType[target] =
          constantFactor * kernels.constantRates[target]
              + cyclicFactors[kernels.profileIndices[target]] * kernels.cyclicRates[target];
    }
  }

  private void addDecays(DoubleUnaryOperator toFactor, double[] byType) {
    for (int decay = 0; decay < pendingOffspring.length; decay++) {
      VectorMath.addScaled(
          toFactor.applyAsDouble(basis.decays()[decay]), pendingOffspring[decay], byType);
    }
  }
}
