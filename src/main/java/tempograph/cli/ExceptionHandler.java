package tempograph.cli;

import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;
import tempograph.compute.DeviceUnavailableException;
import tempograph.compute.OutOfDeviceMemoryException;
import tempograph.io.InputException;

/** Prints an error message for an exception, and returns the exit code. */
record ExceptionHandler(Main main, PrintStream err) {
  int handleUsageError(ParameterException e) {
    CommandLine command = e.getCommandLine();
    if (command.getParseResult() != null
        && !command.getSubcommands().isEmpty()
        && command.getUnmatchedArguments().isEmpty()
        && e.getArgSpec() == null) {
      command.usage(command.getErr());
      return ExitCode.USAGE;
    }
    String suggestion =
        e instanceof UnmatchedArgumentException unmatched ? formatSuggestion(unmatched) : "";
    main.console.notice("error: " + e.getMessage());
    main.console.notice(
        suggestion + "See '" + command.getCommandSpec().qualifiedName() + " --help'.");
    return ExitCode.USAGE;
  }

  private static String formatSuggestion(UnmatchedArgumentException e) {
    List<String> suggestions =
        e.getCommandLine().getSubcommands().isEmpty() || e.getUnmatched().isEmpty()
            ? List.of()
            : CommandRegistry.findQualifiedNames(e.getUnmatched().getFirst());
    if (suggestions.isEmpty()) {
      suggestions = e.getSuggestions().stream().limit(1).toList();
    }
    return suggestions.isEmpty() ? "" : "Did you mean " + String.join(" or ", suggestions) + "? ";
  }

  int handleFailure(Throwable thrown) {
    // Picocli wraps an Error.
    Throwable e =
        thrown instanceof CommandLine.ExecutionException && thrown.getCause() != null
            ? thrown.getCause()
            : thrown;
    boolean isOutOfMemory =
        e instanceof OutOfDeviceMemoryException || e instanceof OutOfMemoryError;
    boolean isUserError = e instanceof InputException || e instanceof DeviceUnavailableException;
    if (isOutOfMemory) {
      main.console.notice("error: " + main.describeOutOfMemory(e));
    } else if (isUserError || e instanceof UncheckedIOException) {
      main.console.notice("error: " + e.getMessage());
    } else {
      main.console.notice(
          "error: " + e + (main.debug ? "" : "\nRun again with --debug for a stack trace."));
    }
    if (main.debug) {
      e.printStackTrace(err);
    }
    return isOutOfMemory || isUserError ? ExitCode.USAGE : ExitCode.SOFTWARE;
  }
}
