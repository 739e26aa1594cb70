package tempograph.cli.python;

import java.util.Set;
import java.util.regex.Pattern;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import tempograph.cli.output.OptionNames;

/** Converts between flags such as {@code --top-types} and keywords such as {@code top_types}. */
final class PythonKeywords {
  /** The reserved words of Python that may be an option's name. They get a trailing underscore. */
  private static final Set<String> RESERVED_WORDS = Set.of("from", "in", "as", "class", "lambda");

  /** Picocli's messages put a flag in quotes, and may append its parameter label. */
  private static final Pattern FLAG =
      Pattern.compile(
          "'(--[a-z-]+)(?:=[^']*)?'(?: \\([A-Z]\\S*\\))?|(?<![\\w/-])(--[a-z][a-z-]*|-o\\b)");

  private PythonKeywords() {}

  static String toKeyword(String flag) {
    String keyword = flag.substring(2).replace('-', '_');
    return RESERVED_WORDS.contains(keyword) ? keyword + "_" : keyword;
  }

  static String toFlag(String keyword) {
    return "--" + keyword.replaceFirst("_$", "").replace('_', '-');
  }

  /** Replaces the library's option names and the flags of {@code command} with quoted keywords. */
  static String replaceWithKeywords(String message, CommandSpec command) {
    return FLAG.matcher(OptionNames.replaceWithFlags(message, PythonKeywords::quoteKeyword))
        .replaceAll(match -> {
          OptionSpec option = command.findOption(match.group(match.group(1) == null ? 2 : 1));
          return option == null ? "$0" : quoteKeyword(option.longestName());
        });
  }

  private static String quoteKeyword(String flag) {
    return "`" + toKeyword(flag) + "`";
  }
}
