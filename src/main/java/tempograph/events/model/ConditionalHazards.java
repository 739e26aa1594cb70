package tempograph.events.model;

/** A step's hazards, given no event for {@code elapsed}. Waits are measured from then. */
public final class ConditionalHazards implements Hazards {
  private final Hazards hazards;
  private final double elapsed;
  private final double[] elapsedCumulativeHazards;

  private ConditionalHazards(Hazards hazards, int typeCount, double elapsed) {
    this.hazards = hazards;
    this.elapsed = elapsed;
    elapsedCumulativeHazards = new double[typeCount];
    hazards.computeCumulativeHazards(elapsed, elapsedCumulativeHazards);
  }

  public static Hazards conditionOnNoEvent(double elapsed, Hazards hazards, int typeCount) {
    return elapsed > 0 ? new ConditionalHazards(hazards, typeCount, elapsed) : hazards;
  }

  @Override
  public void computeCumulativeHazards(double wait, double[] byType) {
    hazards.computeCumulativeHazards(elapsed + wait, byType);
    for (int type = 0; type < elapsedCumulativeHazards.length; type++) {
      byType[type] = Math.max(byType[type] - elapsedCumulativeHazards[type], 0);
    }
  }

  @Override
  public void computeLogRates(double wait, double[] byType) {
    hazards.computeLogRates(elapsed + wait, byType);
  }
}
