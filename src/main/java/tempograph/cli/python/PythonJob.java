package tempograph.cli.python;

import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import tempograph.cli.Main;
import tempograph.cli.output.ResultCollector;
import tempograph.compute.DeviceUnavailableException;
import tempograph.compute.OutOfDeviceMemoryException;
import tempograph.io.InputException;
import tempograph.io.JsonBuilder;
import tempograph.io.MemoryFiles;
import tempograph.parallel.Cancellation;

/**
 * One run of a command for the Python package. It has its own thread, so that Python's thread can
 * draw a progress bar and handle Ctrl-C.
 */
public final class PythonJob {
  /** Stands for a comma inside an element of a list, at which picocli would split. */
  private static final char ESCAPED_COMMA = '\0';

  private static final Map<List<String>, CompletableFuture<PythonJob>> NEXT_JOBS =
      new ConcurrentHashMap<>();

  private final List<String> arguments;
  private final List<String> parameters = new ArrayList<>();
  private final Map<Path, Object> memoryFiles = new HashMap<>();
  private final ByteArrayOutputStream outputBytes = new ByteArrayOutputStream();
  private final Cancellation cancellation = new Cancellation();
  private final JobListener listener = new JobListener(cancellation, this::formatMessage);
  private final Thread thread =
      Thread.ofPlatform()
          .name("tempograph-job")
          .daemon()
          .unstarted(() -> cancellation.runInScope(this::runCommand));
  private final ResultCollector collector;
  private final Main main;
  private final CommandLine root;
  private final CommandSpec command;
  private int exitCode = ExitCode.SOFTWARE;
  private @Nullable JsonBuilder error;

  /**
   * Returns a new job. Picocli takes as long to build a command as a small prediction takes to run,
   * so the job for the next call is built in the background.
   *
   * @param commandName such as {@code events train}
   * @param tableName see {@link ResultCollector}
   */
  public static PythonJob create(String commandName, String tableName) {
    Supplier<PythonJob> factory = () -> new PythonJob(commandName, tableName);
    CompletableFuture<PythonJob> prepared =
        NEXT_JOBS.put(List.of(commandName, tableName), CompletableFuture.supplyAsync(factory));
    return prepared == null ? factory.get() : prepared.join();
  }

  private PythonJob(String commandName, String tableName) {
    arguments = new ArrayList<>(List.of(commandName.split(" ")));
    collector = new ResultCollector(tableName);
    main = new Main(outputBytes, listener, collector);
    root =
        main.createCommandLine(arguments)
            .registerConverter(String.class, text -> text.replace(ESCAPED_COMMA, ','));
    CommandLine leaf = root;
    for (String name : arguments) {
      leaf = Objects.requireNonNull(leaf.getSubcommands().get(name), name);
    }
    command = leaf.getCommandSpec();
  }

  /** Adds a Boolean. For an option of another type, picocli then reports the wrong value. */
  public void addFlag(String keyword, boolean value) {
    if (value || !command.findOption(PythonKeywords.toFlag(keyword)).typeInfo().isBoolean()) {
      addOption(keyword, Boolean.toString(value));
    }
  }

  /** Adds a value as the command line takes it. Picocli may split it at commas. */
  public void addOption(String keyword, String value) {
    arguments.add(PythonKeywords.toFlag(keyword) + "=" + value);
  }

  /** Adds values that are not split further. An empty list selects the default. */
  public void addListOption(String keyword, String[] values) {
    boolean isRepeatable = command.findOption(PythonKeywords.toFlag(keyword)).isMultiValue();
    if (isRepeatable && values.length == 0) {
      return;
    }
    addOption(
        keyword,
        Stream.of(values)
            .map(value -> isRepeatable ? value.replace(',', ESCAPED_COMMA) : value)
            .collect(Collectors.joining(",")));
  }

  /** Adds a positional parameter. */
  public void addParameter(String value) {
    parameters.add(value);
  }

  /** Makes the path {@code name} denote {@code content}; see {@link MemoryFiles}. */
  public void bindMemoryFile(String name, Object content) {
    memoryFiles.put(Path.of(name), content);
  }

  public void start() {
    thread.start();
  }

  /**
   * Waits until the job ends or the timeout elapses, and returns its status as JSON: see {@link
   * JobListener#takeStatus}. The status of an ended job has {@code exit_code}, and maybe {@code
   * error}.
   */
  public String pollStatus(long timeoutMillis) throws InterruptedException {
    boolean hasEnded = thread.join(Duration.ofMillis(timeoutMillis));
    JsonBuilder status = listener.takeStatus();
    return (hasEnded ? status.put("exit_code", exitCode).put("error", error) : status).text();
  }

  /** Asks the job to stop. A training run with an output file first saves its checkpoint. */
  public void cancel() {
    cancellation.request();
  }

  public ResultCollector getCollector() {
    return collector;
  }

  /** What the command wrote to the output file {@code -}. */
  public byte[] getOutputBytes() {
    return outputBytes.toByteArray();
  }

  private void runCommand() {
    String[] words =
        Stream.of(arguments, List.of("--"), parameters)
            .flatMap(List::stream)
            .toArray(String[]::new);
    try {
      exitCode =
          MemoryFiles.callWithContents(
              memoryFiles, () -> main.executeCommand(root.parseArgs(words)));
    } catch (CommandLine.ExecutionException e) {
      error = describeError(Objects.requireNonNullElse(e.getCause(), e));
    } catch (RuntimeException | Error e) {
      error = describeError(e);
    }
  }

  /** The name of a Python exception class, and its message. */
  private JsonBuilder describeError(Throwable thrown) {
    String message = formatMessage(String.valueOf(thrown.getMessage()));
    return switch (thrown) {
      case InputException _, CommandLine.ParameterException _ -> createError("InputError", message);
      case DeviceUnavailableException _ -> createError("DeviceError", message);
      case UncheckedIOException _ -> createError("OSError", message);
      case OutOfDeviceMemoryException _, OutOfMemoryError _ ->
          createError("MemoryError", formatMessage(main.describeOutOfMemory(thrown)));
      default -> {
        var trace = new StringWriter();
        thrown.printStackTrace(new PrintWriter(trace));
        yield createError("RuntimeError", trace.toString());
      }
    };
  }

  private static JsonBuilder createError(String type, String message) {
    return new JsonBuilder().put("type", type).put("message", message);
  }

  private String formatMessage(String message) {
    return PythonKeywords.replaceWithKeywords(message, command);
  }
}
