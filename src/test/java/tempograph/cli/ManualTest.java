package tempograph.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/** Checks that the manual covers all commands and options, and that its links resolve. */
class ManualTest {
  private static final Pattern OPTION = Pattern.compile("(?<![\\w-])--?[a-zA-Z][\\w-]*");
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");

  private static List<Path> listPages(String directory) throws IOException {
    try (Stream<Path> files = Files.list(Path.of(directory))) {
      return files.filter(file -> file.toString().endsWith(".md")).sorted().toList();
    }
  }

  static Stream<Path> pages() throws IOException {
    return Stream.of(listPages("."), listPages("docs"), listPages("benchmarks"))
        .flatMap(List::stream);
  }

  private static Stream<CommandLine> flattenCommands(CommandLine command) {
    return Stream.concat(
        Stream.of(command),
        command.getSubcommands().values().stream().flatMap(ManualTest::flattenCommands));
  }

  private static Stream<MatchResult> findMatches(Pattern pattern, Path page) throws IOException {
    return pattern.matcher(Files.readString(page)).results();
  }

  @Test
  void namesEveryCommandAndOption() throws IOException {
    var manual = new StringBuilder();
    Set<String> named = new HashSet<>();
    for (Path page : listPages("docs")) {
      manual.append(Files.readString(page));
      findMatches(OPTION, page).map(MatchResult::group).forEach(named::add);
    }
    var missing = new ArrayList<String>();
    for (CommandLine command : flattenCommands(CommandRegistry.buildFullTree()).toList()) {
      String name = command.getCommandSpec().qualifiedName().replaceFirst("^tempograph ", "");
      if (command.getSubcommands().isEmpty() && manual.indexOf("`" + name) < 0) {
        missing.add(name);
      }
      command.getCommandSpec().options().stream()
          .filter(option -> !option.inherited())
          .filter(option -> Stream.of(option.names()).noneMatch(named::contains))
          .forEach(option -> missing.add(name + " " + option.longestName()));
    }
    assertThat(missing).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void linksLeadToFilesAndHeadings(Path page) throws IOException {
    for (MatchResult link : findMatches(LINK, page).toList()) {
      Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
      assertThat(target).as("a link in %s", page).exists();
      if (link.group(2) != null) {
        assertThat(findMatches(HEADING, target).map(heading -> toAnchor(heading.group(1))))
            .as("the headings of %s, which %s links to", target, page)
            .contains(link.group(2));
      }
    }
  }

  /** Follows GitHub's rules for heading anchors. */
  private static String toAnchor(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\d _-]", "").replace(' ', '-');
  }

  @Test
  void theReadmeListsEveryPage() throws IOException {
    assertThat(findMatches(LINK, Path.of("README.md")).map(link -> Path.of(link.group(1))))
        .containsAll(listPages("docs"));
  }
}
