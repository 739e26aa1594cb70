package tempograph.cli.python;

import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import tempograph.cli.CommandRegistry;
import tempograph.cli.Main;
import tempograph.cli.output.ReportOutput;
import tempograph.cli.output.TableOutput;
import tempograph.io.JsonBuilder;

/** Prints every command and its options as JSON, from which the wheel's functions are generated. */
public final class CommandDescriptions {
  /** These options concern only a terminal. */
  private static final Set<String> OMITTED_FLAGS =
      Set.of("--json", "--debug", "--help", "--version");

  private CommandDescriptions() {}

  public static void main(String[] arguments) {
    System.out.println(describeCommands().text());
  }

  static JsonBuilder describeCommands() {
    return new JsonBuilder()
        .put(
            "commands",
            listLeaves(CommandRegistry.buildFullTree())
                .map(CommandDescriptions::describeCommand)
                .toList());
  }

  private static Stream<CommandSpec> listLeaves(CommandLine command) {
    return command.getSubcommands().isEmpty()
        ? Stream.of(command.getCommandSpec())
        : command.getSubcommands().values().stream().flatMap(CommandDescriptions::listLeaves);
  }

  private static JsonBuilder describeCommand(CommandSpec command) {
    return new JsonBuilder()
        .put("name", command.qualifiedName().replaceFirst("^tempograph ", ""))
        .put("description", formatHelp(command.usageMessage().description(), command))
        .put("footer", formatHelp(command.usageMessage().footer(), command))
        .put("result", getResultKind(command))
        .put(
            "parameters",
            command.positionalParameters().stream()
                .map(parameter -> describeArgument(parameter, command))
                .toList())
        .put(
            "options",
            command.options().stream()
                .filter(option -> !OMITTED_FLAGS.contains(option.longestName()))
                .sorted(Comparator.comparing(OptionSpec::inherited))
                .map(option ->
                    describeArgument(option, command)
                        .put("keyword", PythonKeywords.toKeyword(option.longestName())))
                .toList());
  }

  private static String getResultKind(CommandSpec command) {
    List<Object> mixins = command.mixins().values().stream().map(CommandSpec::userObject).toList();
    if (mixins.stream().anyMatch(TableOutput.class::isInstance)) {
      return "table";
    }
    if (mixins.stream().anyMatch(ReportOutput.class::isInstance)) {
      return "report";
    }
    OptionSpec output = command.findOption("--output");
    return output != null && output.required() ? "model" : "summary";
  }

  private static JsonBuilder describeArgument(ArgSpec argument, CommandSpec command) {
    Class<?> type = argument.isMultiValue() ? argument.auxiliaryTypes()[0] : argument.type();
    return new JsonBuilder()
        .put("label", argument.paramLabel())
        .put("type", getTypeName(argument, type))
        .put("choices", type.isEnum() ? List.of(type.getEnumConstants()) : null)
        .put("multiple", argument.isMultiValue())
        .put("required", argument.required())
        .put("description", formatHelp(argument.description(), command));
  }

  private static String getTypeName(ArgSpec argument, Class<?> type) {
    if (!(argument instanceof OptionSpec option)) {
      return "input";
    }
    if (type == Path.class) {
      return Main.OUTPUT_OPTIONS.contains(option.longestName()) ? "output" : "input";
    }
    if (type.isEnum() || type == ZoneId.class) {
      return type.isEnum() ? "choice" : "zone";
    }
    return switch (type.getSimpleName()) {
      case "boolean" -> "flag";
      case "int", "long", "Integer", "Long" -> "integer";
      case "double", "Double" -> "number";
      case "String" -> "text";
      default ->
          throw new IllegalStateException(
              "%s has the type %s, which has no Python type".formatted(option.longestName(), type));
    };
  }

  private static String formatHelp(String[] lines, CommandSpec command) {
    return PythonKeywords.replaceWithKeywords(
        String.join(" ", lines).replace("%n", " ").strip(), command);
  }
}
