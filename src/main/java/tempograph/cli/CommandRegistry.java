package tempograph.cli;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import tempograph.cli.bench.BenchEventsCommand;
import tempograph.cli.bench.BenchSeriesCommand;
import tempograph.cli.events.EventAnomaliesCommand;
import tempograph.cli.events.EventCompareCommand;
import tempograph.cli.events.EventEmbedCommand;
import tempograph.cli.events.EventEvaluateCommand;
import tempograph.cli.events.EventExplainCommand;
import tempograph.cli.events.EventGraphCommand;
import tempograph.cli.events.EventPredictCommand;
import tempograph.cli.events.EventReportCommand;
import tempograph.cli.events.EventSearchCommand;
import tempograph.cli.events.EventSimulateCommand;
import tempograph.cli.events.EventTrainCommand;
import tempograph.cli.events.EventUpdateCommand;
import tempograph.cli.series.SeriesBacktestCommand;
import tempograph.cli.series.SeriesFitCommand;
import tempograph.cli.series.SeriesForecastCommand;
import tempograph.cli.series.SeriesGraphCommand;
import tempograph.cli.series.SeriesImpulseCommand;
import tempograph.cli.series.SeriesReportCommand;
import tempograph.cli.series.SeriesSimulateCommand;
import tempograph.cli.series.SeriesSpilloverCommand;
import tempograph.cli.series.SeriesStudyCommand;

/**
 * The tree of commands. Picocli takes longer to build all of it than a small job takes to run, so a
 * run builds only the branch that its arguments can reach.
 */
public final class CommandRegistry {
  @Command(name = "events", description = "Train and use a model of a log of timestamped events.")
  static final class Events {}

  @Command(name = "series", description = "Fit and use a model of a table of time series.")
  static final class Series {}

  @Command(name = "bench", description = "Measure speed on random data.")
  static final class Bench {}

  private static final Map<Class<?>, List<Class<?>>> CHILDREN =
      Map.of(
          Main.class,
          List.of(Events.class, Series.class, DemoCommand.class, DevicesCommand.class, Bench.class),
          Events.class,
          List.of(
              EventTrainCommand.class,
              EventUpdateCommand.class,
              EventEvaluateCommand.class,
              EventAnomaliesCommand.class,
              EventPredictCommand.class,
              EventEmbedCommand.class,
              EventSimulateCommand.class,
              EventCompareCommand.class,
              EventSearchCommand.class,
              EventGraphCommand.class,
              EventExplainCommand.class,
              EventReportCommand.class),
          Series.class,
          List.of(
              SeriesFitCommand.class,
              SeriesForecastCommand.class,
              SeriesBacktestCommand.class,
              SeriesGraphCommand.class,
              SeriesImpulseCommand.class,
              SeriesSpilloverCommand.class,
              SeriesSimulateCommand.class,
              SeriesStudyCommand.class,
              SeriesReportCommand.class),
          Bench.class,
          List.of(BenchEventsCommand.class, BenchSeriesCommand.class));

  private CommandRegistry() {}

  public static CommandLine buildFullTree() {
    var root = new CommandLine(Main.class);
    addChildren(root, Main.class, _ -> true);
    return root;
  }

  static CommandLine buildReachableTree(Main main, List<String> arguments) {
    var root = new CommandLine(main);
    CommandLine parent = root;
    Class<?> type = Main.class;
    for (String argument : arguments) {
      Class<?> matched =
          getChildren(type).stream()
              .filter(child -> getName(child).equals(argument))
              .findAny()
              .orElse(null);
      if (matched == null) {
        break;
      }
      parent = addSubcommand(parent, matched);
      type = matched;
    }
    // An option or a misspelling comes next, so any command may follow, or be suggested.
    addChildren(parent, type, arguments::contains);
    return root;
  }

  /**
   * The commands that end in {@code name}, to suggest when the command group is missing or wrong.
   */
  static List<String> findQualifiedNames(String name) {
    return getChildren(Main.class).stream()
        .filter(group -> getChildren(group).stream().anyMatch(child -> getName(child).equals(name)))
        .map(group -> getName(group) + " " + name)
        .toList();
  }

  private static void addChildren(
      CommandLine parent, Class<?> type, Predicate<String> shouldExpand) {
    for (Class<?> child : getChildren(type)) {
      CommandLine added = addSubcommand(parent, child);
      if (shouldExpand.test(getName(child))) {
        addChildren(added, child, shouldExpand);
      }
    }
  }

  private static CommandLine addSubcommand(CommandLine parent, Class<?> type) {
    var child = new CommandLine(type);
    parent.addSubcommand(child);
    return child;
  }

  private static List<Class<?>> getChildren(Class<?> type) {
    return CHILDREN.getOrDefault(type, List.of());
  }

  private static String getName(Class<?> type) {
    return type.getAnnotation(Command.class).name();
  }
}
