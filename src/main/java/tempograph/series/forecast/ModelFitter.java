package tempograph.series.forecast;

import java.util.List;
import tempograph.compute.Device;
import tempograph.io.Progress;
import tempograph.parallel.ParallelLoop;
import tempograph.series.FitOptions;
import tempograph.series.data.AlignedPanel;
import tempograph.series.data.DesignMatrix;
import tempograph.series.data.MissingValueRuns;
import tempograph.series.ensemble.EnsembleTrainer;
import tempograph.series.ensemble.NetworkDynamics;
import tempograph.series.var.SpectralRadiusEstimator;
import tempograph.series.vbnar.Estimator;
import tempograph.series.vbnar.FitResult;
import tempograph.series.vbnar.SweepProgress;

/** Fits VB-NAR alone or an ensemble, as the options say. */
public final class ModelFitter {
  /** A model, and the spectral radius of its network. */
  public record Result(FittedModel model, double spectralRadius) {}

  private ModelFitter() {}

  /** Fits the rows of {@code panel} before {@code endRow}. */
  public static Result fit(
      AlignedPanel panel, FitOptions options, int endRow, Device device, Progress progress) {
    return ParallelLoop.callWithThreadLimit(
        device.hostThreads(),
        () ->
            options.transform() == FitOptions.Transform.NONE
                ? SweepProgress.track(
                    progress,
                    () -> fitPlain(new DesignMatrix(panel, options), endRow, device, progress))
                : fitEnsemble(panel, options, endRow, true, device, progress));
  }

  private static Result fitPlain(
      DesignMatrix design, int endRow, Device device, Progress progress) {
    MissingValueRuns.requireNone(design.panel, endRow);
    var estimator =
        new Estimator(
            design, endRow, Estimator.chooseLags(design, endRow, device, progress::notice));
    estimator.reportExclusions(progress::notice);
    FitResult fitResult = estimator.fit(device);
    return new Result(
        new FittedModel(fitResult, null),
        fitResult
            .getNetwork()
            .map(network -> SpectralRadiusEstimator.estimate(network.model(), device.hostThreads()))
            .orElse(0.0));
  }

  /** {@code usesNetwork} false leaves out every effect between series, to measure what they add. */
  public static Result fitEnsemble(
      AlignedPanel panel,
      FitOptions options,
      int endRow,
      boolean usesNetwork,
      Device device,
      Progress progress) {
    var estimator =
        new Estimator(new DesignMatrix(panel, options), endRow, Math.max(1, options.lags()));
    estimator.reportExclusions(progress::notice);
    List<Integer> columns = estimator.getNetworkColumns();
    if (columns.isEmpty()) {
      return new Result(new FittedModel(estimator.fit(device), null), 0);
    }
    EnsembleTrainer.Result result =
        new EnsembleTrainer(panel, columns, endRow, options, usesNetwork, device, progress).train();
    NetworkDynamics network = result.ensemble().combination().getNetwork();
    var fitResult =
        new FitResult(
            result.lagCount(),
            network.networkSeries().stream().map(columns::get).toList(),
            network.posterior(),
            estimator.getExactModels());
    return new Result(new FittedModel(fitResult, result.ensemble()), result.spectralRadius());
  }
}
