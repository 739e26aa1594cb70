package tempograph.cli.events;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import tempograph.cli.ExecutionTarget;
import tempograph.cli.output.TextTable;
import tempograph.compute.Device;
import tempograph.events.Comparison;
import tempograph.events.Comparison.Standing;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.events.Figure;
import tempograph.events.TrainOptions;
import tempograph.events.Trials;
import tempograph.events.Trials.Candidate;
import tempograph.events.Variant;
import tempograph.events.model.ModelRegistry;
import tempograph.io.AtomicFileWriter;
import tempograph.io.InputException;
import tempograph.io.JsonBuilder;

@Command(
    name = "search",
    description = "Try every combination of some settings, and rank them by validation NLL.",
    footer = "%nFor example: --hidden 32,64 --intervals 1,5 --sparsity 0.003,0.03",
    modelTransformer = EventSearchCommand.WithLists.class)
public final class EventSearchCommand extends ModelSelectionCommand {
  /** The options of train that do not change the scored events, so that scores are comparable. */
  private static final List<String> SETTINGS =
      List.of(
          "--model",
          "--intervals",
          "--clocks",
          "--hidden",
          "--components",
          "--epochs",
          "--batch",
          "--learning-rate",
          "--sparsity");

  /** An option of train, and the one that replaces it to accept a list of values. */
  private record Setting(OptionSpec single, OptionSpec list) {
    List<Object> getValues() {
      List<Object> specified = list.getValue();
      return specified == null ? List.of() : specified.stream().distinct().toList();
    }
  }

  static final class WithLists implements IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec command) {
      for (String name : SETTINGS) {
        OptionSpec single = command.findOption(name);
        OptionSpec list =
            OptionSpec.builder(name)
                .type(List.class)
                .auxiliaryTypes(single.type())
                .splitRegex(",")
                .paramLabel(single.paramLabel())
                .description(single.description())
                .build();
        command.remove(single).addOption(list);
        ((EventSearchCommand) command.userObject()).settings.add(new Setting(single, list));
      }
      return command;
    }
  }

  @Option(
      names = "--splits",
      paramLabel = "N",
      description = "Splits to average over; ${DEFAULT-VALUE} by default.")
  int splitCount = 1;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "MODEL",
      description = "Train the best settings as train would, and write that model.")
  @Nullable Path output;

  private final List<Setting> settings = new ArrayList<>();

  @Override
  public Integer call() {
    List<Candidate> candidates = buildGrid();
    checkOutput(inputs);
    EventLog log = readLog();
    checkOutput(log.files());
    Trials trials = Trials.toSearch(log, candidates, splitCount, this::printNotice);
    try (ExecutionTarget target = ExecutionTarget.open(this, this::openDevice)) {
      Comparison comparison = runTrials(trials, target);
      print(comparison);
      JsonBuilder result =
          toJson(trials, comparison, target)
              .put(
                  "models",
                  comparison.ranking().stream().map(ModelSelectionCommand::toJson).toList());
      if (output != null && comparison.best().splits() > 0) {
        Candidate best = comparison.best().candidate();
        printNotice("Training the best, " + best.name());
        EventModel model = train(log, best.options(), target);
        model.save(output);
        printLine("Test %s", EventEvaluateCommand.formatSummary(model.provenance().test(), model));
        printOutputPath(output);
        result
            .put("test", EventEvaluateCommand.toJson(model.provenance().test()))
            .put("output", output.toString());
      }
      printJson(result);
      return reportFailures(comparison, trials);
    }
  }

  /** A cluster's driver trains it alone, so that it is the model that the search scored. */
  private EventModel train(EventLog log, TrainOptions options, ExecutionTarget target) {
    try (Device driverDevice = target.device() == null ? openDevice() : null) {
      Device device = Objects.requireNonNullElse(target.device(), driverDevice);
      return EventModel.train(log, options, device, getMain().console).model();
    }
  }

  private void checkOutput(List<Path> inputs) {
    if (output != null) {
      AtomicFileWriter.check(output, inputs);
    }
  }

  private List<Candidate> buildGrid() {
    List<Setting> specified =
        settings.stream().filter(option -> !option.getValues().isEmpty()).toList();
    double size =
        specified.stream()
            .mapToDouble(option -> option.getValues().size())
            .reduce(1, (a, b) -> a * b);
    if (size < 2 || size > Trials.MOST_JOBS) {
      throw new InputException(
          "give from 2 to %d combinations to try, as lists such as --hidden 32,64 --intervals 1,5"
              .formatted(Trials.MOST_JOBS));
    }
    var grid = new LinkedHashMap<TrainOptions, Candidate>();
    addCombinations(specified, "", grid);
    return List.copyOf(grid.values());
  }

  /** A candidate is named by the options that give it. Equal options are tried once. */
  private void addCombinations(
      List<Setting> remaining, String name, Map<TrainOptions, Candidate> grid) {
    if (remaining.isEmpty()) {
      Variant requested = modelOptions.variant;
      Variant variant = Objects.requireNonNullElse(requested, TrainOptions.DEFAULT.variant());
      modelOptions.variant = requested == null ? null : TrainOptions.DEFAULT.variant();
      TrainOptions common = modelOptions.toTrainOptions(getMain().seed);
      TrainOptions options = requested == null ? common : Trials.as(variant, common);
      modelOptions.variant = requested;
      boolean hasFixedIntervalCount =
          ModelRegistry.getDefinition(variant).getFixedIntervalCount().isPresent();
      String label = hasFixedIntervalCount ? name.replaceFirst(" --intervals \\d+", "") : name;
      grid.putIfAbsent(options, new Candidate(label.strip(), options));
      return;
    }
    Setting setting = remaining.getFirst();
    for (Object value : setting.getValues()) {
      setting.single.setValue(value);
      String option = " %s %s".formatted(setting.single.longestName(), value);
      addCombinations(
          remaining.subList(1, remaining.size()),
          setting.getValues().size() > 1 ? name + option.toLowerCase(Locale.ROOT) : name,
          grid);
    }
  }

  private void print(Comparison comparison) {
    var table = new TextTable(List.of("Settings", "Validation NLL", "Epochs", "Seconds"));
    for (Standing standing : comparison.ranking()) {
      table.addRow(
          List.of(
              standing.candidate().name(),
              formatMeanAndDeviation(standing, Figure.VALIDATION_NLL),
              TextTable.formatNumber("%.0f", standing.mean(Figure.EPOCHS)),
              TextTable.formatNumber("%.1f", standing.mean(Figure.SECONDS))));
    }
    table.print(this);
  }
}
