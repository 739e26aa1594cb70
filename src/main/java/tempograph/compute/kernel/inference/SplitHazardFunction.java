package tempograph.compute.kernel.inference;

import tempograph.math.LogSpaceMath;

/** The rate of one node, split among the event types by the softmax of {@code logits}. */
public class SplitHazardFunction implements HazardFunction {
  private final HazardFunction total;
  protected final double[] probabilities;

  public SplitHazardFunction(HazardFunction total, float[] logits) {
    this.total = total;
    probabilities = LogSpaceMath.softmax(logits, 0, logits.length);
  }

  @Override
  public void computeCumulativeHazards(double wait, double[] byType) {
    total.computeCumulativeHazards(wait, byType);
    for (int type = probabilities.length - 1; type >= 0; type--) {
      byType[type] = byType[0] * probabilities[type];
    }
  }

  @Override
  public void computeLogRates(double wait, double[] byType) {
    total.computeLogRates(wait, byType);
    for (int type = probabilities.length - 1; type >= 0; type--) {
      byType[type] = byType[0] + Math.log(probabilities[type]);
    }
  }
}
