package tempograph.cli.events;

import static tempograph.cli.events.AssessmentJson.toFiniteOrNull;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import tempograph.cli.ExecutionTarget;
import tempograph.cli.Subcommand;
import tempograph.cli.output.OptionNames;
import tempograph.cli.output.ProgressListener;
import tempograph.cli.output.TextTable;
import tempograph.events.Comparison;
import tempograph.events.Comparison.Standing;
import tempograph.events.EventLog;
import tempograph.events.Figure;
import tempograph.events.Trials;
import tempograph.io.JsonBuilder;

/** The base of the commands that train several models on one log. */
@SuppressWarnings("NullAway.Init") // Picocli sets the required values.
abstract class ModelSelectionCommand extends Subcommand {
  @Parameters(
      arity = "1..*",
      paramLabel = "INPUT",
      description = "The files of one log, as for train.")
  List<Path> inputs;

  @Mixin LogOptions logOptions = new LogOptions();

  @Mixin EventModelOptions modelOptions = new EventModelOptions();

  final EventLog readLog() {
    return EventLog.read(inputs, logOptions.toReadOptions(modelOptions.zone), this::printNotice);
  }

  final Comparison runTrials(Trials trials, ExecutionTarget target) {
    ProgressListener console = getMain().console;
    return trials.summarise(
        target.device() == null
            ? trials.runAll(target.workers(), console)
            : trials.runAll(target.device(), console));
  }

  /** Prints the failed models, and returns the exit code: 1 if all failed. */
  final int reportFailures(Comparison comparison, Trials trials) {
    for (Standing standing : comparison.standings()) {
      if (!standing.failures().isEmpty()) {
        printLine(
            "%s failed on %d of %d splits: %s",
            standing.candidate().name(),
            trials.splits() - standing.splits(),
            trials.splits(),
            String.join("; ", formatFailures(standing)));
      }
    }
    if (comparison.best().splits() == 0) {
      printNotice("error: every model failed");
      return ExitCode.SOFTWARE;
    }
    return ExitCode.OK;
  }

  static JsonBuilder toJson(Trials trials, Comparison comparison, ExecutionTarget target) {
    Standing best = comparison.best();
    return new JsonBuilder()
        .put("device", target.workers().name())
        .put("unit", trials.unit())
        .put("splits", trials.splits())
        .put("best", best.splits() == 0 ? null : best.candidate().name());
  }

  static JsonBuilder toJson(Standing standing) {
    var json =
        new JsonBuilder().put("name", standing.candidate().name()).put("splits", standing.splits());
    standing
        .figures()
        .forEach((figure, summary) -> {
          String key = figure.name().toLowerCase(Locale.ROOT);
          json.put(key, toFiniteOrNull(summary.mean()))
              .put(key + "_sd", toFiniteOrNull(summary.deviation()));
        });
    Comparison.Difference difference = standing.behind();
    if (difference != null) {
      json.put("nll_difference", difference.mean())
          .put("nll_difference_se", toFiniteOrNull(difference.standardError()));
    }
    List<String> failures = formatFailures(standing);
    return json.put("failures", failures.isEmpty() ? null : failures);
  }

  /** A mean, with its standard deviation if there are several splits. */
  static String formatMeanAndDeviation(Standing standing, Figure figure) {
    Comparison.Summary summary = standing.figures().get(figure);
    return TextTable.formatNumber("%.4f", standing.mean(figure))
        + (summary != null && standing.splits() > 1
            ? TextTable.formatNumber(" ± %.4f", summary.deviation())
            : "");
  }

  private static List<String> formatFailures(Standing standing) {
    return standing.failures().stream().map(OptionNames::replaceWithFlags).toList();
  }
}
