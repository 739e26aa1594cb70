package tempograph.compute.kernel.inference;

import tempograph.math.ArrayMath;

/**
 * Finds the wait at which a step's total cumulative hazard reaches a target. The function is nearly
 * linear in log-log space, where the secant method needs three or four evaluations. An instance
 * serves one sequence, and is not thread-safe.
 */
public final class CumulativeHazardInverter {
  /** On the logarithm of the cumulative hazard. */
  private static final double RESIDUAL_TOLERANCE = 2e-3;

  /** A secant shorter than this in log wait is used for a final step without an evaluation. */
  private static final double MAX_FINAL_SECANT = 0.1;

  private static final double MAX_LOG_STEP = 5;
  private static final double MIN_BRACKET_WIDTH = 1e-12;

  /** Two maximal steps in opposite directions end on a bound; this margin absorbs rounding. */
  private static final double BRACKET_MARGIN = 1e-9;

  /** Where the cumulative hazard is flat, the sign of a secant is rounding noise. */
  private static final double MIN_SLOPE = 1e-4;

  /** From this iteration on, every second one bisects, which bounds the worst case. */
  private static final int FIRST_BISECTION = 6;

  private static final int MAX_ITERATIONS = 200;

  private final double[] cumulativeHazards;

  /**
   * The wait per unit of cumulative hazard in the latest step, as the initial estimate for the
   * next.
   */
  private double waitPerHazard = Double.POSITIVE_INFINITY;

  public CumulativeHazardInverter(int typeCount) {
    cumulativeHazards = new double[typeCount];
  }

  public double computeTotalHazard(HazardFunction hazards, double wait) {
    hazards.computeCumulativeHazards(wait, cumulativeHazards);
    double total = ArrayMath.sum(cumulativeHazards);
    if (Double.isNaN(total)) {
      throw new IllegalStateException("The cumulative hazard is NaN at wait " + wait);
    }
    return Math.max(total, 0);
  }

  /**
   * The wait, or infinity if the cumulative hazard stays below {@code target} up to {@code
   * horizon}.
   */
  public double findWait(HazardFunction hazards, double target, double horizon) {
    double low = 0;
    double high = Double.POSITIVE_INFINITY;
    double wait = Math.min(waitPerHazard * target, horizon);
    double previousWait = Double.NaN;
    double previousResidual = Double.NaN;
    for (int iteration = 1; iteration < MAX_ITERATIONS; iteration++) {
      double residual = Math.log(computeTotalHazard(hazards, wait) / target);
      if (residual < 0 && wait == horizon) {
        return Double.POSITIVE_INFINITY;
      }
      low = residual < 0 ? wait : low;
      high = residual < 0 ? high : wait;
      double slope = (residual - previousResidual) / Math.log(wait / previousWait);
      double logStep = -residual / (Double.isFinite(slope) ? Math.max(slope, MIN_SLOPE) : 1);
      double next = wait * Math.exp(Math.clamp(logStep, -MAX_LOG_STEP, MAX_LOG_STEP));
      boolean inside = next > low * (1 + BRACKET_MARGIN) && next < high * (1 - BRACKET_MARGIN);
      // Accepting the horizon itself would put every root within the tolerance at the window's end.
      boolean converged = Math.abs(residual) < RESIDUAL_TOLERANCE && Math.max(wait, next) < horizon;
      if (converged || high - low < MIN_BRACKET_WIDTH * low) {
        wait =
            inside && Math.abs(Math.log(wait / previousWait)) < MAX_FINAL_SECANT
                ? Math.min(next, horizon)
                : wait;
        break;
      }
      boolean bracketed = low > 0 && high < Double.POSITIVE_INFINITY;
      previousWait = wait;
      previousResidual = residual;
      if (bracketed && (!inside || (iteration >= FIRST_BISECTION && iteration % 2 == 0))) {
        wait = Math.sqrt(low) * Math.sqrt(high);
      } else {
        wait = Math.clamp(next, Double.MIN_NORMAL, Math.max(horizon, Double.MIN_NORMAL));
      }
    }
    waitPerHazard = wait / target;
    return wait;
  }
}
