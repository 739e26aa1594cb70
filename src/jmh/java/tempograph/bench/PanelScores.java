package tempograph.bench;

import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.IntStream;
import tempograph.compute.Device;
import tempograph.compute.Devices;
import tempograph.io.JsonBuilder;
import tempograph.io.Progress;
import tempograph.series.FitOptions;
import tempograph.series.ReadOptions;
import tempograph.series.data.AlignedPanel;
import tempograph.series.data.DesignMatrix;
import tempograph.series.data.PanelAligner;
import tempograph.series.forecast.FittedModel;
import tempograph.series.forecast.Forecaster;
import tempograph.series.forecast.ModelFitter;
import tempograph.series.forecast.PredictiveDistribution;

/**
 * Scores default forecasts in one JVM: {@code PanelScores ROUNDS network|own FILE HORIZON ...}.
 * Each table is fitted on its first three quarters, and forecast from 20 origins in the rest. It
 * prints a line of JSON for each table, with the times of the last round.
 */
public final class PanelScores {
  private static final int ORIGIN_COUNT = 20;
  private static final double LEVEL = 0.9;

  private PanelScores() {}

  public static void main(String[] arguments) {
    int roundCount = Integer.parseInt(arguments[0]);
    try (Device device = Devices.open("cpu", Runtime.getRuntime().availableProcessors(), _ -> {})) {
      for (int round = 1; round <= roundCount; round++) {
        for (int index = 2; index < arguments.length; index += 2) {
          JsonBuilder result =
              scoreTable(
                  Path.of(arguments[index]),
                  Integer.parseInt(arguments[index + 1]),
                  arguments[1].equals("network"),
                  device);
          if (round == roundCount) {
            System.out.println(result.text());
          }
        }
      }
    }
  }

  private static JsonBuilder scoreTable(
      Path file, int horizon, boolean usesNetwork, Device device) {
    AlignedPanel panel = PanelAligner.read(file, ReadOptions.DEFAULT, null, _ -> {});
    int rowCount = panel.getRowCount();
    int firstOrigin = rowCount - rowCount / 4;
    int[] origins =
        IntStream.range(0, ORIGIN_COUNT)
            .map(i ->
                (int)
                    Math.rint(
                        firstOrigin
                            + (rowCount - horizon - firstOrigin) * (i / (ORIGIN_COUNT - 1.0))))
            .distinct()
            .toArray();
    long startNanos = System.nanoTime();
    Duration startCpu = getCpuTime();
    FittedModel model =
        ModelFitter.fitEnsemble(
                panel, FitOptions.DEFAULT, firstOrigin, usesNetwork, device, Progress.SILENT)
            .model();
    var forecaster = new Forecaster(new DesignMatrix(panel, FitOptions.DEFAULT), model, horizon);
    var errors = new double[panel.series().size()];
    var naiveErrors = new double[errors.length];
    double coveredCount = 0;
    for (int origin : origins) {
      PredictiveDistribution distribution = forecaster.predict(origin, 1, 0);
      double score = distribution.toScore((1 + LEVEL) / 2);
      for (int series = 0; series < errors.length; series++) {
        for (int step = 0; step < horizon; step++) {
          double actual = panel.values()[origin + step][series];
          errors[series] += Math.pow(actual - distribution.getValue(series, step, 0, 0), 2);
          naiveErrors[series] += Math.pow(actual - panel.values()[origin - 1][series], 2);
          boolean isCovered =
              distribution.getValue(series, step, 0, -score) <= actual
                  && actual <= distribution.getValue(series, step, 0, score);
          coveredCount += isCovered ? 1 : 0;
        }
      }
    }
    double meanLogRatio =
        IntStream.range(0, errors.length)
            .filter(series -> naiveErrors[series] > 0)
            .mapToDouble(series -> Math.log(errors[series] / naiveErrors[series]))
            .average()
            .orElseThrow();
    return new JsonBuilder()
        .put("score", Math.exp(meanLogRatio))
        .put("coverage", 100 * coveredCount / origins.length / horizon / errors.length)
        .put("seconds", 1e-9 * (System.nanoTime() - startNanos))
        .put("cpu_seconds", 1e-9 * getCpuTime().minus(startCpu).toNanos());
  }

  private static Duration getCpuTime() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }
}
