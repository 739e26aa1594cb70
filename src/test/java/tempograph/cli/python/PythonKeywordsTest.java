package tempograph.cli.python;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import picocli.CommandLine.Model.CommandSpec;
import tempograph.cli.CommandRegistry;
import tempograph.io.JsonReader;

class PythonKeywordsTest {
  @Test
  void replacesOnlyOptionNames() {
    CommandSpec train =
        CommandRegistry.buildFullTree()
            .getSubcommands()
            .get("events")
            .getSubcommands()
            .get("train")
            .getCommandSpec();
    assertThat(
            PythonKeywords.replaceWithKeywords(
                "`topTypes`, `variant`, '--time' (COL), --from and -o; not `site`, $1, --x or"
                    + " a--to",
                train))
        .isEqualTo(
            "`top_types`, `model`, `time`, `from_` and `output`; not `site`, $1, --x or a--to");
  }

  /** Describing an option fails if Python has no type for it. */
  @Test
  void describesEveryOptionWithAKeywordThatMapsBack() {
    var commands =
        JsonReader.parse(CommandDescriptions.describeCommands().text()).getObjects("commands");
    assertThat(
            commands.stream()
                .flatMap(command -> command.getObjects("options").stream())
                .map(option -> option.getString("keyword")))
        .contains("from_", "learning_rate")
        .allMatch(
            keyword -> PythonKeywords.toKeyword(PythonKeywords.toFlag(keyword)).equals(keyword));
  }
}
