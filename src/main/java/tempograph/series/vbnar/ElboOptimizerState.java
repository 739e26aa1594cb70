package tempograph.series.vbnar;

import java.util.ArrayList;
import java.util.List;
import tempograph.series.vbnar.Posterior.Convergence;

/**
 * The convergence and momentum state of one fit. Adjacent lags of a persistent series are
 * collinear, which slows coordinate ascent. Once it is slow, each sweep starts with a momentum step
 * along the last sweep's direction, followed by {@link EmWorkspace#applyJointStep}. A sweep updates
 * every group, so its ELBO is exact for any starting point. If the ELBO decreases, the sweep is
 * reverted, and the next one has no momentum.
 */
final class ElboOptimizerState {
  /** Momentum starts when a sweep's ELBO gain exceeds this fraction of the previous gain. */
  private static final double SLOW_CONVERGENCE_RATIO = 0.7;

  final PermutedProblem permuted;
  private final ConvergenceSettings settings;
  private final List<Double> elbos = new ArrayList<>();
  private MStepEstimates parameters;
  private double previousGain = Double.POSITIVE_INFINITY;
  private double momentum;

  /** The sweeps since momentum started, or since the last reverted sweep. */
  private int acceleratedSweepCount;

  private int sweepCount;
  private boolean converged;

  ElboOptimizerState(PermutedProblem permuted, ConvergenceSettings settings) {
    this.permuted = permuted;
    this.settings = settings;
    parameters = MStepEstimates.createInitial(permuted);
  }

  MStepEstimates getParameters() {
    return parameters;
  }

  /** For the next sweep. It is negative if the last one is to be reverted. */
  double getMomentum() {
    return momentum;
  }

  /** Whether the next sweep starts with a momentum step. */
  boolean hasMomentum() {
    return momentum > 0;
  }

  /** Whether the last sweep lowered the ELBO, and was discarded. */
  boolean isReverted() {
    return momentum < 0;
  }

  void recordSweep(MStepEstimates next) {
    sweepCount++;
    double gain = next.elbo() - parameters.elbo();
    if (hasMomentum() && !(gain >= 0)) {
      momentum = -1;
      acceleratedSweepCount = 1;
      return;
    }
    boolean isBelowTolerance =
        gain < settings.tolerance() * permuted.problem.getTargetCount() * permuted.columns.length;
    // A step that overshoots gains little too, so only a sweep without momentum can converge.
    converged = isBelowTolerance && !hasMomentum();
    if (acceleratedSweepCount > 0 || gain > SLOW_CONVERGENCE_RATIO * previousGain) {
      acceleratedSweepCount++;
    }
    boolean isPlainSweep =
        acceleratedSweepCount == 0 || isBelowTolerance || sweepCount + 1 >= settings.maxSweeps();
    momentum = isPlainSweep ? 0 : acceleratedSweepCount / (acceleratedSweepCount + 3.0);
    previousGain = gain;
    parameters = next;
    elbos.add(next.elbo());
  }

  boolean isFinished() {
    return converged || sweepCount >= settings.maxSweeps();
  }

  Convergence getConvergence() {
    return new Convergence(parameters.elbo(), sweepCount, converged);
  }

  /** Returns the ELBO after each accepted sweep. */
  List<Double> getElbos() {
    return elbos;
  }
}
