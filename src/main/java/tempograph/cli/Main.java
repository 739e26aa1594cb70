package tempograph.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.lang.reflect.Constructor;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import tempograph.cli.output.ConsoleProgressListener;
import tempograph.cli.output.ProgressListener;
import tempograph.cli.output.ResultCollector;
import tempograph.compute.Precision;
import tempograph.io.StandardOutput;
import tempograph.parallel.ParallelLoop;

/** The command line: the options that every command has, and the start of a run. */
@Command(
    name = "tempograph",
    description = "Learns who drives whom, and when, from data over time.",
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100)
public final class Main {
  /** The options that name an output file, in any command. */
  public static final List<String> OUTPUT_OPTIONS = List.of("--output", "--metrics", "--incidents");

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {"tempograph " + Objects.requireNonNullElse(version, "(unpackaged)")};
    }
  }

  @Option(
      names = "--device",
      scope = ScopeType.INHERIT,
      order = 100,
      paramLabel = "DEVICE",
      description =
          "auto (the default), cpu, cuda, cuda:N, cuda:N,M, cuda:all, tornado or tornado:N.")
  public String device = "auto";

  @Option(
      names = "--precision",
      scope = ScopeType.INHERIT,
      order = 100,
      paramLabel = "KIND",
      description = "Products on a GPU: tf32 (the default) or fp32. A CPU always uses fp32.")
  Precision precision = Precision.TF32;

  @Option(
      names = "--threads",
      scope = ScopeType.INHERIT,
      order = 101,
      paramLabel = "N",
      description = "CPU threads; all cores by default.")
  int threadCount = Runtime.getRuntime().availableProcessors();

  @Option(
      names = "--seed",
      scope = ScopeType.INHERIT,
      order = 102,
      paramLabel = "N",
      description = "Seed of all random draws; 0 by default.")
  public long seed;

  @Option(
      names = "--json",
      scope = ScopeType.INHERIT,
      order = 103,
      description = "Print one JSON object on standard output, and nothing else.")
  public boolean json;

  @Option(
      names = "--debug",
      scope = ScopeType.INHERIT,
      order = 104,
      description = "Show a stack trace with an error.")
  boolean debug;

  /** The advice in an out-of-memory message. A command may replace it. */
  String outOfMemoryHint = "try a smaller --batch or --hidden, a shorter --window, or --top-types";

  private final PrintStream out;

  /** Receives text and JSON results: {@link #out}, unless an output file takes that stream. */
  PrintStream resultStream;

  /** Replaces {@link #out} as the result stream if an output file takes that. */
  private final PrintStream secondaryStream;

  public final ProgressListener console;

  /** Receives the results if the command runs inside Python, and is otherwise null. */
  public final @Nullable ResultCollector collector;

  private Main(PrintStream out, PrintStream err, ProgressListener console) {
    this.out = out;
    resultStream = out;
    secondaryStream = err;
    this.console = console;
    collector = null;
  }

  /** For a command that runs inside Python. {@code out} receives the output file {@code -}. */
  public Main(OutputStream out, ProgressListener console, ResultCollector collector) {
    this.out = new PrintStream(out, false, UTF_8);
    resultStream = new PrintStream(collector.getTextStream(), true, UTF_8);
    secondaryStream = resultStream;
    this.console = console;
    this.collector = collector;
  }

  public static void main(String[] arguments) throws ReflectiveOperationException {
    System.setErr(new PrintStream(new FileOutputStream(openStandardError()), true, UTF_8));
    var out = new PrintStream(new FileOutputStream(FileDescriptor.out), false, UTF_8);
    System.exit(run(out, System.err, Boolean.getBoolean("tempograph.terminal"), arguments));
  }

  /**
   * No flag turns off the JVM's warning about the Vector API, so the launcher filters descriptor 2.
   * It passes the real standard error as another, which keeps messages unbuffered and in order.
   */
  private static FileDescriptor openStandardError() throws ReflectiveOperationException {
    Integer descriptor = Integer.getInteger("tempograph.stderr");
    if (descriptor == null) {
      return FileDescriptor.err;
    }
    Constructor<FileDescriptor> constructor =
        FileDescriptor.class.getDeclaredConstructor(int.class);
    constructor.setAccessible(true);
    return constructor.newInstance(descriptor);
  }

  /** Runs a command, and returns its exit code. */
  static int run(PrintStream out, PrintStream err, boolean terminal, String... arguments) {
    var main = new Main(out, err, new ConsoleProgressListener(err, terminal, System::nanoTime));
    var exceptionHandler = new ExceptionHandler(main, err);
    CommandLine commands =
        main.createCommandLine(List.of(arguments))
            .setOut(new PrintWriter(out, true, UTF_8))
            .setErr(new PrintWriter(err, true, UTF_8))
            .setExecutionStrategy(main::executeCommand)
            .setParameterExceptionHandler((e, _) -> exceptionHandler.handleUsageError(e))
            .setExecutionExceptionHandler((e, _, _) -> exceptionHandler.handleFailure(e));
    int exitCode;
    try {
      exitCode = commands.execute(arguments);
    } catch (OutOfMemoryError e) {
      exitCode = exceptionHandler.handleFailure(e);
    }
    if (out.checkError()) {
      main.console.notice("error: standard output could not be written");
      return ExitCode.SOFTWARE;
    }
    return exitCode;
  }

  /** Builds the commands that {@code arguments} can reach. */
  public CommandLine createCommandLine(List<String> arguments) {
    return CommandRegistry.buildReachableTree(this, arguments)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .registerConverter(ZoneId.class, Main::parseZone);
  }

  /** Runs the parsed command, and returns its exit code. */
  public int executeCommand(ParseResult parsed) {
    ParseResult leaf = parsed.asCommandLineList().getLast().getParseResult();
    if (OUTPUT_OPTIONS.stream()
        .anyMatch(name -> StandardOutput.PATH.equals(leaf.<Object>matchedOptionValue(name, "")))) {
      resultStream = secondaryStream;
    }
    return StandardOutput.callWithStream(
        out,
        () ->
            ParallelLoop.callWithThreadLimit(
                threadCount, () -> new CommandLine.RunLast().execute(parsed)));
  }

  /** The message and the remedy for an error of the Java heap or of a device's memory. */
  public String describeOutOfMemory(Throwable error) {
    String separator =
        error instanceof OutOfMemoryError
            ? "\nGive Java more with TEMPOGRAPH_JAVA_OPTS=-XmxSIZE, or "
            : "; ";
    return "out of memory (" + error.getMessage() + ")" + separator + outOfMemoryHint;
  }

  private static ZoneId parseZone(String name) {
    try {
      return ZoneId.of(
          ZoneId.getAvailableZoneIds().stream()
              .filter(name::equalsIgnoreCase)
              .findAny()
              .orElse(name));
    } catch (DateTimeException e) {
      throw new CommandLine.TypeConversionException(
          "'" + name + "' is not a zone such as Europe/Berlin or +01:00");
    }
  }
}
