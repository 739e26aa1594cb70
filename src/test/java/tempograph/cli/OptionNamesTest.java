package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static tempograph.cli.output.OptionNames.replaceWithFlags;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class OptionNamesTest {
  private static final Path SOURCES = Path.of("src/main/java/tempograph");

  @Test
  void replacesOnlyOptionNames() {
    assertThat(replaceWithFlags("column `site` costs $1; give `topTypes` N or `variant` static"))
        .isEqualTo("column `site` costs $1; give --top-types N or --model static");
  }

  @Test
  void mapsEachOptionNameInTheLibraryToAnExistingFlag() throws IOException {
    Set<String> flags = new HashSet<>();
    collectFlags(CommandRegistry.buildFullTree(), flags);
    assertThat(findInLibrary("`\\w+`"))
        .contains("`window`")
        .allSatisfy(name -> assertThat(flags).contains(replaceWithFlags(name)));
  }

  /** The exceptions are JVM flags, the command `devices --check`, and a checkpoint key. */
  @Test
  void findsNoOptionFlagInLibraryStrings() throws IOException {
    assertThat(findInLibrary("(?<=[\" ])--[a-z][a-z-]*(?=.*\")"))
        .isSubsetOf("--add-modules", "--enable-native-access", "--check", "--model")
        .contains("--add-modules");
  }

  private static void collectFlags(CommandLine command, Set<String> flags) {
    flags.addAll(command.getCommandSpec().optionsMap().keySet());
    command.getSubcommands().values().forEach(subcommand -> collectFlags(subcommand, flags));
  }

  private static Set<String> findInLibrary(String regex) throws IOException {
    Pattern pattern = Pattern.compile(regex);
    Set<String> matches = new HashSet<>();
    try (Stream<Path> paths = Files.walk(SOURCES)) {
      for (Path path : paths.filter(Files::isRegularFile).toList()) {
        if (!path.startsWith(SOURCES.resolve("cli"))) {
          pattern
              .matcher(Files.readString(path))
              .results()
              .map(MatchResult::group)
              .forEach(matches::add);
        }
      }
    }
    return matches;
  }
}
