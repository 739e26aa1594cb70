package tempograph.series;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import tempograph.compute.Device;
import tempograph.compute.Devices;
import tempograph.io.Progress;

/** Shared helpers of the series model's tests. */
final class Fits {
  static final Device CPU = Devices.open("cpu", 2, _ -> {});

  /** A value by row and series. */
  interface Values {
    double get(int row, int seriesCount);
  }

  private Fits() {}

  /** Returns the options of VB-NAR alone. */
  static FitOptions createOptions(int lagCount) {
    return FitOptions.DEFAULT.withTransform(FitOptions.Transform.NONE).withLags(lagCount);
  }

  static SeriesModel fit(Panel panel, FitOptions options) {
    return SeriesModel.fit(panel, options, CPU, Progress.SILENT);
  }

  static SeriesModel fit(Panel panel, FitOptions options, List<String> notices) {
    Progress progress =
        new Progress() {
          @Override
          public void notice(String message) {
            notices.add(message);
          }
        };
    return SeriesModel.fit(panel, options, CPU, progress);
  }

  static Backtest runBacktest(Panel panel, FitOptions fit, BacktestOptions options) {
    return Backtest.run(panel, fit, options, CPU, Progress.SILENT);
  }

  /** Its series are named from 1, as a truth's are. */
  static Panel createPanel(int rowCount, int seriesCount, Values source) {
    var values = new double[rowCount][seriesCount];
    IntStream.range(0, rowCount)
        .forEach(row -> Arrays.setAll(values[row], i -> source.get(row, i)));
    return Panel.of(
        IntStream.rangeClosed(1, seriesCount).mapToObj(Integer::toString).toList(), values);
  }
}
