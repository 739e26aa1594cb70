package tempograph.series.forecast;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tempograph.io.InputException;
import tempograph.series.data.DesignMatrix;
import tempograph.series.ensemble.Ensemble;
import tempograph.series.ensemble.ValueRange;
import tempograph.series.transform.PowerTransform;
import tempograph.series.var.IntegratedNetwork;
import tempograph.series.vbnar.FitResult;
import tempograph.series.vbnar.SubModel;

/**
 * Everything that a fit learns.
 *
 * @param fitResult the network, and the exactly predictable series. With an ensemble, the network
 *     is that of the stationary forms
 * @param ensemble forecasts every series without an exact model; null for VB-NAR alone
 */
public record FittedModel(FitResult fitResult, @Nullable Ensemble ensemble) {
  /** Returns the submodels that forecast on the scale of the {@link DesignMatrix}. */
  public List<SubModel> getSubModels() {
    return ensemble == null ? fitResult.getSubModels() : fitResult.exactModels();
  }

  /** Returns the columns whose forecasts have errors. */
  public List<Integer> getNoisyColumns() {
    return ensemble == null ? fitResult.networkColumns() : ensemble.columns();
  }

  /** Returns the network's series with their forms, or nothing if there is no network. */
  public Optional<IntegratedNetwork> getNetwork(DesignMatrix design) {
    return ensemble == null
        ? fitResult
            .getNetwork()
            .map(network -> IntegratedNetwork.of(network.model(), design.options.difference()))
        : ensemble.combination().getNetwork().toIntegratedNetwork();
  }

  public IntegratedNetwork requireNetwork(DesignMatrix design) {
    return getNetwork(design)
        .orElseThrow(() -> new InputException("the model has no network: no series has noise"));
  }

  /** Returns the transform of the panel's {@code column}. */
  public PowerTransform getTransform(DesignMatrix design, int column) {
    int series = findEnsembleSeries(column);
    if (ensemble != null && series >= 0) {
      return ensemble.combination().getTransforms().get(series);
    }
    return design.options.log() ? PowerTransform.LOG : PowerTransform.IDENTITY;
  }

  /** Returns the index of the panel's {@code column} in the ensemble, or a negative number. */
  private int findEnsembleSeries(int column) {
    return ensemble == null ? -1 : Collections.binarySearch(ensemble.columns(), column);
  }

  /** Returns the limits of the forecasts of the panel's {@code column}. */
  public ValueRange getRange(int column) {
    int series = findEnsembleSeries(column);
    return ensemble == null || series < 0 ? ValueRange.UNBOUNDED : ensemble.ranges().get(series);
  }
}
