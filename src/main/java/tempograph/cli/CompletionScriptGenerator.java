package tempograph.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.AutoComplete;
import picocli.CommandLine;

/** Writes the completion script for Bash and Zsh, which the build puts in the archive. */
final class CompletionScriptGenerator {
  private CompletionScriptGenerator() {}

  /** The only argument is the output file. */
  public static void main(String[] arguments) throws IOException {
    Path file = Path.of(arguments[0]).toAbsolutePath();
    Files.createDirectories(file.getParent());
    CommandLine commands = CommandRegistry.buildFullTree();
    Files.writeString(file, AutoComplete.bash(commands.getCommandName(), commands));
  }
}
