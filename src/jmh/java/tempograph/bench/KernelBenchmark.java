package tempograph.bench;

import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import tempograph.compute.Device;
import tempograph.compute.Devices;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.variational.VariationalBackend;
import tempograph.compute.kernel.variational.VariationalKernels;
import tempograph.io.JsonBuilder;

/** Times the CPU's kernels on one thread, and the peaks that they are held against. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameter, and then calls open.
public class KernelBenchmark {
  /** The names are those of {@code benchmarks/suite/kernels.py}. */
  public enum Kernel {
    FLOAT_FMA,
    DOUBLE_FMA,
    STREAM,
    LAYER,
    SCAN_STEP,
    WEIGHT_GRADIENT,
    MESSAGES,
    GATES,
    LIKELIHOOD,
    ADAM,
    DOUBLE_PRODUCT,
    GRAM,
    ROW_UPDATES
  }

  @Param public Kernel kernel;

  private Device device;
  private DeviceArena memory;
  private VariationalKernels doubles;
  private Work work;

  @Setup
  public void open() {
    device = Devices.open("cpu", 1, _ -> {});
    Backend backend = device.replicas().getFirst();
    memory = backend.memory();
    VariationalBackend variational = device.variational().orElseThrow();
    doubles = variational.open(1, variational.plan(1, 1));
    var events = new EventWork(backend, memory);
    var series = new SeriesWork(doubles);
    work =
        switch (kernel) {
          case FLOAT_FMA -> Peaks.floatFma();
          case DOUBLE_FMA -> Peaks.doubleFma();
          case STREAM -> Peaks.stream();
          case LAYER -> events.product(EventWork.PRODUCT_ROWS);
          case SCAN_STEP -> events.product(10);
          case WEIGHT_GRADIENT -> events.weightGradient();
          case MESSAGES -> events.messages();
          case GATES -> events.gates();
          case LIKELIHOOD -> events.likelihood();
          case ADAM -> events.adam();
          case DOUBLE_PRODUCT -> series.product();
          case GRAM -> series.gram();
          case ROW_UPDATES -> series.rowUpdates();
        };
  }

  @Setup(Level.Invocation)
  public void reset() {
    work.reset().run();
  }

  @Benchmark
  public void call() {
    work.call().run();
  }

  @TearDown
  public void close() {
    doubles.close();
    memory.close();
    device.close();
  }

  /** Takes JMH's options, and ends with a line of JSON for each kernel. */
  public static void main(String[] arguments) throws CommandLineOptionException, RunnerException {
    for (RunResult result : new Runner(new CommandLineOptions(arguments)).run()) {
      var timed = new KernelBenchmark();
      timed.kernel = Kernel.valueOf(result.getParams().getParam("kernel"));
      timed.open();
      System.out.println(
          new JsonBuilder()
              .put("kernel", timed.kernel.name().toLowerCase(Locale.ROOT))
              .put("shape", timed.work.shape())
              .put("amount", timed.work.amount())
              .put("microseconds", result.getPrimaryResult().getStatistics().getPercentile(50))
              .text());
      timed.close();
    }
  }
}
