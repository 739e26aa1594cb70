package tempograph.cli.events;

import static tempograph.cli.output.ColumnType.NUMBER;
import static tempograph.cli.output.ColumnType.TEXT;
import static tempograph.cli.output.ColumnType.TIME;
import static tempograph.cli.output.TextTable.formatNumber;
import static tempograph.cli.output.TextTable.formatPercent;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tempograph.cli.PendingDevice;
import tempograph.cli.Subcommand;
import tempograph.cli.output.RowWriter;
import tempograph.cli.output.TextTable;
import tempograph.compute.Device;
import tempograph.events.AssessOptions;
import tempograph.events.Assessment;
import tempograph.events.Assessment.Phase;
import tempograph.events.Assessment.TypeScore;
import tempograph.events.Evaluation;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.events.EventScore;
import tempograph.events.HorizonOptions;
import tempograph.events.HorizonScores;
import tempograph.events.Metric;
import tempograph.events.Variant;
import tempograph.io.AtomicFileWriter;
import tempograph.io.JsonBuilder;
import tempograph.io.TextUtils;

@Command(
    name = "evaluate",
    description = "Score the events of a log that the model was not trained on.",
    footer = "%nThe log is read as the training log was, unless an option says otherwise.")
public final class EventEvaluateCommand extends Subcommand {
  @Mixin ModelLogParameters parameters = new ModelLogParameters();

  @Option(
      names = "--metrics",
      split = ",",
      paramLabel = "NAME",
      description = "Any of nll, ks, predictions, baselines and rates; all but rates by default.")
  Set<Metric> metrics = EnumSet.complementOf(EnumSet.of(Metric.RATES));

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Also write how surprising each event was to this CSV file.")
  @Nullable Path output;

  @Option(names = "--all", description = "Also score the events that the model was trained on.")
  boolean wholeLog;

  @Mixin HorizonScoreOptions horizonOptions = new HorizonScoreOptions();

  @Override
  public Integer call() {
    checkOutput(parameters.listPaths());
    Optional<HorizonOptions> horizon = horizonOptions.toHorizonOptions(getMain().seed);
    try (var pending = new PendingDevice(this)) {
      EventModel model = loadEventModel(parameters.modelFile);
      EventLog log = parameters.readLog(model, this::printNotice);
      checkOutput(log.files());
      var options = new AssessOptions(metrics, wholeLog);
      Device device = pending.awaitDevice();
      // The notices would repeat those of the assessment.
      Optional<HorizonScores> horizonScores =
          horizon.map(chosen -> model.assessHorizon(log, chosen, wholeLog, device, _ -> {}));
      RowWriter<EventScore> scoreWriter = createScoreWriter();
      Assessment assessment =
          scoreWriter.hasDestination(this, output)
              ? scoreWriter.write(
                  this, output, sink -> model.assess(log, options, device, this::printNotice, sink))
              : model.assess(log, options, device, this::printNotice);
      print(assessment, model);
      horizonScores.ifPresent(this::printHorizonScores);
      printJson(
          AssessmentJson.toJson(assessment)
              .put("horizon", horizonScores.map(AssessmentJson::toJson).orElse(null))
              .put("part", assessment.evaluation().testPart() ? "test" : "all")
              .put("training_events", assessment.evaluation().trainingEvents())
              .put("unused_events", log.events() - assessment.evaluation().events())
              .put("skipped_rows", log.skippedRows())
              .put("unit", model.unit())
              .put("device", device.name())
              .put("output", output == null ? null : output.toString()));
    }
    return ExitCode.OK;
  }

  private void checkOutput(List<Path> inputs) {
    if (output != null) {
      AtomicFileWriter.check(output, inputs);
    }
  }

  private static RowWriter<EventScore> createScoreWriter() {
    return new RowWriter<EventScore>()
        .addColumn("sequence", TEXT, EventScore::sequence)
        .addColumn("time", TIME, EventScore::time)
        .addColumn("type", TEXT, EventScore::type)
        .addColumn("surprise", NUMBER, EventScore::surprise)
        .addColumn("time_surprise", NUMBER, EventScore::timeSurprise)
        .addColumn("type_surprise", NUMBER, EventScore::typeSurprise)
        .addColumn("wait_quantile", NUMBER, EventScore::waitQuantile)
        .addColumn("type_probability", NUMBER, EventScore::typeProbability)
        .addColumn("likeliest_type", TEXT, EventScore::likeliestType)
        .addColumn("nll", NUMBER, EventScore::nll);
  }

  private void print(Assessment assessment, EventModel model) {
    Evaluation score = assessment.evaluation();
    printLine("%,d events in %,d sequences", score.events(), score.sequences());
    printLine("%s", formatSummary(score, model));
    Double hawkesNll = assessment.baselines().get(Variant.HAWKES);
    if (hawkesNll != null && model.provenance().options().variant() != Variant.HAWKES) {
      printLine("A Hawkes process has NLL %.4f", hawkesNll);
    }
    Assessment.Rescaling rescaling = assessment.rescaling();
    if (rescaling != null) {
      printLine(
          "Time-rescaling distance %.4f; a true model stays below %.4f, 19 times in 20",
          rescaling.ks(), rescaling.bound());
    }
    Assessment.Predictions predictions = assessment.predictions();
    if (predictions != null) {
      printLine("Next time: RMSE %.4g, MAE %.4g", predictions.timeRmse(), predictions.timeMae());
      printLine(
          "Next type: %s right, and %s given the time",
          formatPercent(predictions.typeAccuracy()),
          formatPercent(predictions.typeAccuracyGivenTime()));
      Assessment.Heads heads = predictions.heads();
      if (heads != null) {
        printLine(
            "Linear heads: RMSE %.4g, %s right",
            heads.timeRmse(), formatPercent(heads.typeAccuracy()));
      }
    }
    if (!assessment.types().isEmpty()) {
      printLine("");
      printTypes(assessment.types(), predictions != null);
    }
    if (!assessment.phases().isEmpty()) {
      printLine("");
      printRates(assessment.phases());
    }
    if (output != null) {
      printLine("Wrote %,d rows to %s", score.events(), output);
    }
  }

  private void printHorizonScores(HorizonScores scores) {
    int next = Objects.requireNonNull(horizonOptions.next);
    printLine("");
    if (scores.origins() == 0) {
      printLine(
          "No scored event has %d later ones in its window, so OTD and T-mAP need a smaller --next",
          next);
      return;
    }
    printLine(
        "Next %d events, from %,d origins: OTD %.4g (cost %.4g); T-mAP %s (delta %.4g, horizon"
            + " %.4g)",
        next,
        scores.origins(),
        scores.otd(),
        scores.otdCost(),
        formatPercent(scores.tmap()),
        scores.tmapDelta(),
        scores.tmapHorizon());
  }

  private void printTypes(List<TypeScore> types, boolean withPredictions) {
    var header = List.of("Type", "Events", "Expected", "Gain", "Precision", "Recall");
    var table = new TextTable(withPredictions ? header : header.subList(0, 4));
    for (TypeScore type : types) {
      var cells =
          new ArrayList<>(
              List.of(
                  TextUtils.excerpt(type.type()),
                  formatNumber("%,.0f", (double) type.events()),
                  formatNumber("%,.1f", type.expected()),
                  formatNumber("%.3f", type.poissonNll() - type.nll())));
      if (type.guesses() != null) {
        cells.add(formatPercent(type.guesses().precision()));
        cells.add(formatPercent(type.guesses().recall()));
      }
      table.addRow(cells);
    }
    table.print(this);
  }

  private void printRates(List<Phase> phases) {
    var table = new TextTable(List.of("From", "Events", "Expected"));
    for (Phase phase : phases) {
      table.addRow(
          List.of(
              phase.from(),
              formatNumber("%,.0f", phase.observed().stream().reduce(0.0, Double::sum)),
              formatNumber("%,.1f", phase.expected().stream().reduce(0.0, Double::sum))));
    }
    table.print(this);
  }

  public static String formatSummary(Evaluation score, EventModel model) {
    return String.format(
        Locale.ROOT,
        "NLL %.4f per event (time in %s); constant rates %.4f; gain %.4f%s",
        score.nll(),
        formatUnit(model.unit()),
        score.poissonNll(),
        score.gain(),
        score.trainingEvents() > 0
            ? ", on events that the model was trained on"
            : score.isWorseThanConstantRates()
                ? ", so the model is worse than constant rates"
                : "");
  }

  static String formatUnit(String unit) {
    return unit.equals("input") ? "the log's own unit" : unit;
  }

  public static JsonBuilder toJson(Evaluation score) {
    return new JsonBuilder()
        .put("sequences", score.sequences())
        .put("events", score.events())
        .put("nll", score.nll())
        .put("poisson_nll", score.poissonNll())
        .put("worse_than_constant_rates", score.isWorseThanConstantRates());
  }
}
