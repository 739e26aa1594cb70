package tempograph.cli.series;

import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tempograph.cli.ExecutionTarget;
import tempograph.cli.Subcommand;
import tempograph.io.JsonBuilder;
import tempograph.series.FitOptions;
import tempograph.series.Study;
import tempograph.series.Truth;

@Command(name = "study", description = "Measure how well fits recover true coefficients.")
@SuppressWarnings("NullAway.Init") // Picocli sets the required values.
public final class SeriesStudyCommand extends Subcommand {
  @Parameters(
      index = "0",
      paramLabel = "TRUTH.csv",
      description = "A table of lag,source,target,coefficient.")
  Path truthFile;

  @Option(
      names = "--rows",
      required = true,
      paramLabel = "T",
      description = "The rows of each panel; the last is held out.")
  int rowCount;

  @Option(
      names = "--replications",
      paramLabel = "N",
      description = "The panels to fit; ${DEFAULT-VALUE} by default.")
  int replicationCount = 100;

  @Option(
      names = "--correlation",
      paramLabel = "X",
      description = "The noise correlation of neighbouring true series; 0 by default.")
  double correlation;

  @Mixin SeriesModelOptions modelOptions = new SeriesModelOptions("auto");

  @Option(
      names = "--season",
      paramLabel = "N",
      description = "Give each of N rows in a cycle its own mean.")
  int season = 1;

  @Option(
      names = "--method",
      paramLabel = "variational|gibbs",
      description = "Variational EM (the default), or Gibbs sampling.")
  FitOptions.Method method = FitOptions.Method.VARIATIONAL;

  @Override
  public Integer call() {
    FitOptions fit = modelOptions.toFitOptions().withSeason(season).withMethod(method);
    var options = new Study.Options(rowCount, replicationCount, correlation, getMain().seed);
    Truth truth = Truth.read(truthFile);
    int seriesCount = truth.series().size();
    boolean tiny = fit.isTiny(replicationCount, seriesCount, rowCount);
    try (ExecutionTarget target =
        ExecutionTarget.open(this, () -> openDevice(fit, replicationCount, seriesCount, tiny))) {
      Study study = Study.run(truth, fit, options, target.workers(), getMain().console);
      printLine(
          "TPR %.1f %%, FPR %.3f %%, model size %.1f (true: %d)",
          study.tpr(), study.fpr(), study.modelSize(), truth.links().size());
      printLine(
          "MSPE %.3f (true model: %.3f), %.4f s per fit",
          study.mspe(), study.trueMspe(), study.secondsPerFit());
      printJson(
          new JsonBuilder()
              .put("device", target.workers().name())
              .put("replications", replicationCount)
              .put("tpr", study.tpr())
              .put("fpr", study.fpr())
              .put("model_size", study.modelSize())
              .put("true_size", truth.links().size())
              .put("mspe", study.mspe())
              .put("true_mspe", study.trueMspe())
              .put("sweeps", study.sweeps())
              .put("seconds_per_fit", study.secondsPerFit()));
    }
    return ExitCode.OK;
  }
}
