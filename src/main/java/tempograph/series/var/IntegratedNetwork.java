package tempograph.series.var;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * An autoregression of stationary forms, with what it takes to integrate them to levels.
 *
 * @param model its last {@code factorLagCount} terms are the lags of the common factor
 * @param factorWeights by series; empty if {@code factorLagCount} is 0
 */
@SuppressWarnings("ArrayRecordComponent")
public record IntegratedNetwork(
    Autoregression model, List<StationaryForm> forms, double[] factorWeights, int factorLagCount) {
  /** All series have the same {@code differenceOrder}, and there is no factor. */
  public static IntegratedNetwork of(Autoregression model, int differenceOrder) {
    return new IntegratedNetwork(
        model,
        Collections.nCopies(model.seriesCount(), new StationaryForm(differenceOrder, null)),
        new double[0],
        0);
  }

  /** Returns the autoregression in which the factor is expanded to its series. */
  public Autoregression expandFactor() {
    int seriesCount = model.seriesCount();
    double[] lagged =
        Arrays.copyOf(
            model.lagged(),
            Math.max(model.getLagCount(), factorLagCount) * seriesCount * seriesCount);
    int firstTerm = model.terms().length - factorLagCount * seriesCount;
    for (int index = 0; index < factorLagCount * seriesCount * seriesCount; index++) {
      int row = index / seriesCount;
      lagged[index] +=
          factorWeights[row % seriesCount]
              * model.terms()[firstTerm + row / seriesCount * seriesCount + index % seriesCount];
    }
    return new Autoregression(
        seriesCount, lagged, Arrays.copyOf(model.terms(), firstTerm), model.noise());
  }
}
