package tempograph.cli.events;

import static tempograph.cli.output.TextTable.formatNumber;
import static tempograph.cli.output.TextTable.formatPercent;

import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import tempograph.cli.ExecutionTarget;
import tempograph.cli.output.TextTable;
import tempograph.events.Comparison;
import tempograph.events.Comparison.Standing;
import tempograph.events.Figure;
import tempograph.events.HorizonOptions;
import tempograph.events.TrainOptions;
import tempograph.events.Trials;
import tempograph.events.Variant;
import tempograph.io.TextUtils;

@Command(
    name = "compare",
    description = "Train several kinds of model on the same splits, and compare their test scores.",
    modelTransformer = EventCompareCommand.WithoutModel.class)
public final class EventCompareCommand extends ModelSelectionCommand {
  /** Here {@code --models} replaces train's {@code --model}. */
  static final class WithoutModel implements IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec command) {
      return command.remove(command.findOption("--model"));
    }
  }

  @Option(
      names = "--models",
      split = ",",
      paramLabel = "KIND",
      description =
          "Any of vaetpp, static, lognormmix, fullynn, rmtpp, exponential, thp, hawkes and poisson;"
              + " all by default.")
  List<Variant> variants = List.of(Variant.values());

  @Option(
      names = "--splits",
      paramLabel = "N",
      description = "Splits, each with a seed of its own; ${DEFAULT-VALUE} by default.")
  int splitCount = 10;

  @Mixin HorizonScoreOptions horizonOptions = new HorizonScoreOptions();

  @Override
  public Integer call() {
    TrainOptions options = modelOptions.toTrainOptions(getMain().seed);
    Optional<HorizonOptions> horizon = horizonOptions.toHorizonOptions(getMain().seed);
    Trials plain = Trials.toCompare(readLog(), options, variants, splitCount, this::printNotice);
    Trials trials = horizon.map(plain::withHorizon).orElse(plain);
    try (ExecutionTarget target = ExecutionTarget.open(this, this::openDevice)) {
      Comparison comparison = runTrials(trials, target);
      print(comparison, trials);
      printJson(
          toJson(trials, comparison, target)
              .put(
                  "models",
                  comparison.standings().stream().map(ModelSelectionCommand::toJson).toList()));
      return reportFailures(comparison, trials);
    }
  }

  private void print(Comparison comparison, Trials trials) {
    printLine(
        "Test scores on %s, with time in %s",
        TextUtils.formatCount(splitCount, "split"), EventEvaluateCommand.formatUnit(trials.unit()));
    var header =
        List.of(
            "Model",
            "NLL",
            "Behind",
            "Error",
            "RMSE",
            "MAE",
            "Accuracy",
            "KS",
            "Seconds",
            "OTD",
            "T-mAP");
    int columnCount = header.size() - (horizonOptions.next == null ? 2 : 0);
    var table = new TextTable(header.subList(0, columnCount));
    for (Standing standing : comparison.ranking()) {
      Comparison.Difference difference =
          standing.equals(comparison.best()) ? null : standing.behind();
      table.addRow(
          List.of(
                  standing.candidate().name(),
                  formatMeanAndDeviation(standing, Figure.NLL),
                  difference == null ? "-" : formatNumber("%.4f", difference.mean()),
                  difference == null ? "-" : formatNumber("%.4f", difference.standardError()),
                  formatNumber("%.4g", standing.mean(Figure.TIME_RMSE)),
                  formatNumber("%.4g", standing.mean(Figure.TIME_MAE)),
                  formatPercent(standing.mean(Figure.TYPE_ACCURACY)),
                  formatNumber("%.3f", standing.mean(Figure.KS)),
                  formatNumber("%.1f", standing.mean(Figure.SECONDS)),
                  formatNumber("%.4g", standing.mean(Figure.OTD)),
                  formatPercent(standing.mean(Figure.TMAP)))
              .subList(0, columnCount));
    }
    table.print(this);
    printLine("A model that is behind by less than twice its error ties with the best.");
  }
}
