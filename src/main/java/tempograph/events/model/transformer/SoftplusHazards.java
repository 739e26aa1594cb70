package tempograph.events.model.transformer;

import tempograph.compute.kernel.SoftplusHazard;
import tempograph.compute.kernel.TransformerKernels;
import tempograph.events.model.Hazards;

/** THP's hazards after one step, from a row of {@link TransformerKernels#computeRateGradient}. */
final class SoftplusHazards implements Hazards {
  private final float[] rates;
  private final double waitUnit;
  private final int typeCount;

  SoftplusHazards(float[] rates, double waitUnit) {
    this.rates = rates;
    this.waitUnit = waitUnit;
    typeCount = rates.length / 3;
  }

  @Override
  public void computeCumulativeHazards(double wait, double[] byType) {
    double scaledWait = wait / waitUnit;
    for (int type = 0; type < typeCount; type++) {
      byType[type] =
          scaledWait
              * Math.exp(rates[2 * typeCount + type])
              * SoftplusHazard.computeMean(rates[type], rates[typeCount + type] * scaledWait);
    }
  }

  @Override
  public void computeLogRates(double wait, double[] byType) {
    double logUnit = Math.log(waitUnit);
    for (int type = 0; type < typeCount; type++) {
      byType[type] =
          rates[2 * typeCount + type]
              - logUnit
              + SoftplusHazard.computeLogSoftplus(
                  rates[type] + rates[typeCount + type] * wait / waitUnit);
    }
  }
}
