package tempograph.series.ensemble;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import tempograph.compute.Device;
import tempograph.compute.kernel.variational.FitTasks;
import tempograph.math.ArrayMath;
import tempograph.series.FitOptions;
import tempograph.series.data.AlignedPanel;
import tempograph.series.data.DesignMatrix;
import tempograph.series.data.SeriesColumns;
import tempograph.series.transform.Adjustment;
import tempograph.series.transform.CommonFactor;
import tempograph.series.transform.FormSelector;
import tempograph.series.var.StationaryForm;
import tempograph.series.vbnar.Estimator;
import tempograph.series.vbnar.FitResult;

/** Prepares the VB-NAR fit of the stationary forms of a table's first rows. */
final class NetworkFit {
  /** The automatic search keeps series times lags below this multiple of the rows. */
  private static final double MAX_PREDICTORS_PER_ROW = 1.5;

  private final DesignMatrix design;
  private final Adjustment adjustment;
  private final List<StationaryForm> forms;
  private final double[] factorWeights;
  private final double[] means;
  private final double[] scales;
  private final int exogenousLagCount;

  NetworkFit(
      SeriesColumns data,
      Structure structure,
      AlignedPanel panel,
      List<Integer> columns,
      Device device) {
    List<String> names = columns.stream().map(panel.series()::get).toList();
    FitOptions options = structure.options();
    int rowCount = data.getRowCount();
    Adjustment seasonal = structure.fitNetworkAdjustment(data);
    if (options.difference() == FitOptions.AUTO_DIFFERENCE) {
      FormSelector.Selection selection =
          FormSelector.select(seasonal.fitExogenousEffects(data).apply(data), device);
      adjustment = seasonal.withSlopes(selection.slopes());
      forms = selection.forms();
    } else {
      adjustment = seasonal;
      forms = Collections.nCopies(names.size(), new StationaryForm(options.difference(), null));
    }
    SeriesColumns adjusted = adjustment.apply(data);
    var values = new StationaryValues(adjusted);
    double[][] stationary =
        FitTasks.mapFits(
                names.size(),
                series -> values.compute(series, forms.get(series), names.get(series).hashCode()))
            .toArray(double[][]::new);
    scales =
        IntStream.range(0, names.size())
            .mapToDouble(series -> Member.computeScale(adjusted, series))
            .toArray();
    means = Arrays.stream(stationary).mapToDouble(ArrayMath::computeMean).toArray();
    FitOptions plainOptions =
        new FitOptions(options.lags(), options.grouping(), 0, false, 1)
            .withMethod(options.method());
    int exogenousCount = data.exogenous().length;
    boolean allowsMoreTerms =
        rowCount >= plainOptions.leastRows(2 * exogenousCount + NetworkDynamics.FACTOR_LAGS);
    exogenousLagCount =
        allowsMoreTerms && forms.stream().anyMatch(form -> form.differenceOrder() > 0) ? 2 : 1;
    factorWeights = allowsMoreTerms ? CommonFactor.detect(stationary, device) : new double[0];
    double[] factor = CommonFactor.combine(factorWeights, stationary);

    var regressors = new double[rowCount][];
    for (int row = 0; row < rowCount; row++) {

      regressors[row] =
          NetworkDynamics.createRegressors(
              data.exogenous(),
              exogenousLagCount,
              row,
              factor,
              factorWeights.length == 0 ? 0 : NetworkDynamics.FACTOR_LAGS,
              row);
    }
    design =
        new DesignMatrix(
            panel.withColumns(names, ArrayMath.transpose(stationary), regressors), plainOptions);
  }

  int chooseLags(Device device, Consumer<String> notices) {
    int rowCount = design.panel.getRowCount();
    int maxLags = (int) (MAX_PREDICTORS_PER_ROW * rowCount / forms.size());
    return Estimator.chooseLags(List.of(design), rowCount, maxLags, device, notices).getFirst();
  }

  /** Uses fewer lags than {@code lagCount} if the rows allow no more. */
  Estimator createEstimator(int lagCount) {
    int rowCount = design.panel.getRowCount();
    return new Estimator(
        design, rowCount, Math.min(lagCount, Estimator.getMaxLags(design, rowCount)));
  }

  Member finish(FitResult result) {
    return new Member(
        Member.NETWORK,
        adjustment,
        scales,
        new NetworkDynamics(
            forms,
            factorWeights,
            means,
            exogenousLagCount,
            result.networkColumns(),
            result.posterior()));
  }
}
