package tempograph.series.backtest;

import static tempograph.parallel.ParallelLoop.mapTasks;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Gatherers;
import tempograph.compute.Device;
import tempograph.compute.pool.WorkerPool;
import tempograph.io.Progress;
import tempograph.series.FitOptions;
import tempograph.series.data.AlignedPanel;
import tempograph.series.data.DesignMatrix;
import tempograph.series.forecast.FittedModel;
import tempograph.series.forecast.ModelFitter;
import tempograph.series.vbnar.Estimator;
import tempograph.series.vbnar.FitResult;
import tempograph.series.vbnar.SubModel;

/** The fits of a backtest, as jobs for workers. */
final class BacktestFits {
  /** The model and the univariate AR baseline, fitted to the rows before an origin. */
  record Fit(FittedModel model, List<SubModel> baseline) {}

  record InitialFit(Fit fit, List<String> notices) {}

  private BacktestFits() {}

  /** Chooses the lags, if they are not given, and fits from scratch. */
  static InitialFit runInitialFit(
      WorkerPool workers, AlignedPanel panel, FitOptions options, int origin) {
    return workers.runOne(
        panel,
        (workerPanel, device) -> {
          var notices = new ArrayList<String>();
          var progress =
              new Progress() {
                @Override
                public void notice(String message) {
                  notices.add(message);
                }
              };
          return new InitialFit(
              fitFromScratch(workerPanel, options, origin, device, progress), notices);
        });
  }

  private static Fit fitFromScratch(
      AlignedPanel panel, FitOptions options, int origin, Device device, Progress progress) {
    FittedModel model = ModelFitter.fit(panel, options, origin, device, progress).model();
    return new Fit(
        model,
        new Estimator(new DesignMatrix(panel, options), origin, model.fitResult().lagCount())
            .fitBaseline());
  }

  /** Refits at each origin with the lags of {@code previous}, which is VB-NAR's warm start too. */
  static List<Fit> runRefits(
      WorkerPool workers,
      AlignedPanel panel,
      FitOptions options,
      List<Integer> origins,
      FitResult previous) {
    FitOptions refitOptions = options.withLags(previous.lagCount());
    List<List<Integer>> partitions =
        origins.stream()
            .gather(Gatherers.windowFixed(Math.ceilDiv(origins.size(), workers.count())))
            .toList();
    return workers
        .spread(partitions)
        .run((partition, device) ->
            refitOptions.transform() == FitOptions.Transform.NONE
                ? refitBatch(new DesignMatrix(panel, refitOptions), partition, previous, device)
                : partition.stream()
                    .map(origin ->
                        fitFromScratch(panel, refitOptions, origin, device, Progress.SILENT))
                    .toList())
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  private static List<Fit> refitBatch(
      DesignMatrix design, List<Integer> origins, FitResult warmStart, Device device) {
    int threadCount = device.hostThreads();
    List<Estimator> batch =
        mapTasks(
            threadCount,
            origins.size(),
            index -> new Estimator(design, origins.get(index), warmStart.lagCount()));
    List<FitResult> fitResults = Estimator.fit(batch, warmStart, device);
    return mapTasks(
        threadCount,
        batch.size(),
        index ->
            new Fit(new FittedModel(fitResults.get(index), null), batch.get(index).fitBaseline()));
  }
}
