package tempograph.series.vbnar;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The result of one fit.
 *
 * @param networkColumns the panel's column indices of the network's series, in the posterior's
 *     order
 * @param posterior null if {@code networkColumns} is empty
 * @param exactModels a model for each other series, which is constant or an exact function of its
 *     own lags
 */
public record FitResult(
    int lagCount,
    List<Integer> networkColumns,
    @Nullable Posterior posterior,
    List<SubModel> exactModels) {
  /** The network, with its expected coefficients. */
  public Optional<SubModel> getNetwork() {
    return Optional.ofNullable(posterior)
        .map(Posterior::toAutoregression)
        .map(model -> new SubModel(networkColumns, model));
  }

  public List<SubModel> getSubModels() {
    var subModels = new ArrayList<>(exactModels);
    getNetwork().ifPresent(subModels::add);
    return subModels;
  }

  /** Returns the number of past rows, after differencing, that a forecast needs. */
  public int getHistoryLength() {
    return exactModels.stream()
        .mapToInt(subModel -> subModel.model().getLagCount())
        .reduce(lagCount, Math::max);
  }
}
