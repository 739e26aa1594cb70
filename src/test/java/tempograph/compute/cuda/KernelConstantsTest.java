package tempograph.compute.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.platform.commons.support.ReflectionSupport;
import tempograph.compute.cuda.dense.CudaDense;
import tempograph.compute.cuda.dense.DenseOperation;
import tempograph.compute.kernel.OptimiserKernels.Setting;
import tempograph.compute.kernel.dense.Activation;

/**
 * Compares the constants that both the Java and the CUDA sources declare. It needs no compiler: a
 * {@code static_assert} ties each struct size constant to its struct.
 */
final class KernelConstantsTest {
  private static final Pattern INCLUDE = Pattern.compile("#include \"(\\w+\\.cuh)\"");
  private static final Pattern DECLARATION =
      Pattern.compile("constexpr (?:int|float|double) ([^;]+);|enum (?:\\w+ )?\\{([^}]+)}");
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?(e-?\\d+)?f?");

  /** A class must be listed with every constant that it shares with the file and its headers. */
  @ParameterizedTest(name = "{0} and {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          common.cuh | cuda.runtime.LaunchConfig | WARP_SIZE SMALL_BLOCK_THREADS BLOCK_THREADS MAX_BLOCK_THREADS
          common.cuh | cuda.runtime.KernelArgument | MATRIX_BYTES
          adam.cu | kernel.OptimiserKernels | FIRST_DECAY SECOND_DECAY EPSILON WEIGHTS GRADIENT \
              FIRST_MOMENT SECOND_MOMENT
          batch.cuh | cuda.CudaBatch | BATCH_BYTES HEADER_BYTES SEQUENCE_BYTES SLOT_BYTES
          batch.cuh | kernel.sequence.EventSequence | NO_EVENT
          dense.cu | cuda.dense.DenseOperation | THREADS VALUES_PER_THREAD MAX_OPERATIONS SHALLOW \
              VECTORIZED DEEP
          edges.cu | kernel.EdgeKernels | TEMPERATURE BASE_SPARSITY_COST
          gru_sequence.cu | cuda.CudaRecurrence | SEQUENCE_THREADS FRAGMENT_SIZE
          hazards.cu | cuda.inference.CudaInference | QUERY_BYTES MAX_KNOTS
          hazards.cu | cuda.inference.HazardScratch | MODEL_BYTES WARPS_PER_BLOCK
          hazards.cu | kernel.inference.NextEventDistribution | FIRST_CELL_DIVISOR MIN_RELATIVE_WIDTH \
              MAX_ERROR_HAZARD PROBABILITY_TOLERANCE MEAN_TOLERANCE MAX_MEDIAN_CELL_RATIO
          hazards.cuh | cpu.inference.MixtureHazards | MIN_FLOAT_TOTAL
          histories.cu | cuda.inference.CudaHistoryTable | TABLE_BYTES HISTORY_BYTES START_BYTES \
              SAMPLE_DOUBLES
          histories.cu | kernel.GompertzHazard | TAYLOR_THRESHOLD
          histories.cu | kernel.LossKernels | EXPONENT_BOUND
          histories.cu | kernel.inference.CumulativeHazardInverter | RESIDUAL_TOLERANCE MAX_FINAL_SECANT \
              MAX_LOG_STEP MIN_BRACKET_WIDTH BRACKET_MARGIN MIN_SLOPE FIRST_BISECTION MAX_ITERATIONS
          histories.cu | kernel.inference.HistoryTable | INVALID_RATE
          histories.cu | kernel.sequence.SequenceBatch | FEATURE_COUNT
          joint_step.cu | cuda.variational.CudaJointStep | THREADS STATE_ROWS ACTIVE_COUNT BUFFER_OFFSET \
              ITERATION_LIMIT PLAN_ROWS
          layer_gradients.cu | cuda.dense.CudaLayerGradients | WARPS STAGES MAX_LAYERS \
              WARP_TILE ROW_PADDING TILE_WIDTH
          losses.cu | kernel.GompertzHazard | TAYLOR_THRESHOLD
          losses.cu | kernel.LossKernels | TARGET_COLUMNS EXPONENT_BOUND
          m_step.cu | cuda.variational.CudaMStep | CHOLESKY_BLOCK
          messages.cu | cuda.CudaMessages | SLOTS_PER_BLOCK PAIR_TILE_SIZE
          mixture.cuh | kernel.LikelihoodKernels | MIN_CLOCK_WEIGHT LOG_DEVIATION_BOUND
          monotone.cu | kernel.MonotoneKernels | MIN_DERIVATIVE
          node_network.cu | cuda.dense.CudaNodeNetwork | FORWARD_THREADS BACKWARD_THREADS BLOCK_ROWS \
              FRAGMENT_SIZE ROW_PADDING
          products.cu | cuda.dense.CudaDense | BLOCK_ROWS STRIP_COLUMNS STRIP_THREADS PANEL_DEPTH \
              DEPTH_PADDING
          scan_block.cu | cuda.FusedScan | TILE_WIDTH TILE_ROWS SQUARES COLUMN_PARTS ONE_TILE_STAGES \
              TWO_TILE_STAGES PADDING_FLOATS
          scan_grid.cu | cuda.FusedScan | TILE_WIDTH TILE_ROWS SQUARES GRID_SCAN_THREADS EXCHANGE_ARRAYS
          stack.cuh | cuda.variational.CudaBatchedMatrices | BATCHED_MATRIX_BYTES
          stacks.cu | cuda.variational.CudaVariationalKernels | TILE_SIZE
          sweep.cuh | kernel.variational.CoordinateUpdateBuffers | SLAB OWN_LOGIT CROSS_LOGIT EIGENVALUES \
              OWN_ACTIVE CROSS_ACTIVE SIZE SQUARES ENTROPY SPECTRUM SATURATION_LOGIT
          sweep.cu | cuda.variational.CudaSweep | THREADS MAX_RUN_LENGTH
          sweep_grid.cu | cuda.variational.CudaSweep | THREADS WARPS SCRATCH_ROWS COLUMN_STATE_SIZE
          transformer.cu | kernel.SoftplusHazard | MIN_CHANGE MIN_ARGUMENT
          transformer.cu | kernel.TransformerKernels | MAX_SPAN
          """)
  void constantsOfTheSameNameAreEqual(String fileName, String className, String expectedNames)
      throws IOException, ReflectiveOperationException {
    Map<String, Double> cudaValues = readConstants(fileName);
    Map<String, Double> javaValues = new HashMap<>();
    for (Field field : Class.forName("tempograph.compute." + className).getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers()) && cudaValues.containsKey(field.getName())) {
        field.setAccessible(true);
        javaValues.put(field.getName(), field.getDouble(null));
      }
    }

    assertThat(javaValues).containsOnlyKeys(expectedNames.split("\\s+"));
    assertThat(cudaValues).containsAllEntriesOf(javaValues);
  }

  @Test
  void enumCodesAreEqual() throws IOException {
    assertCodes("adam.cu", Setting.values(), Setting::index);
    assertCodes(
        "dense.cu",
        DenseOperation.Mode.values(),
        mode -> invokeStatic(DenseOperation.class, "getModeCode", mode));
    assertCodes(
        "products.cu",
        Activation.values(),
        activation -> invokeStatic(CudaDense.class, "getActivationCode", activation));
  }

  private static <E extends Enum<E>> void assertCodes(
      String fileName, E[] constants, ToIntFunction<E> getCode) throws IOException {
    Map<String, Double> cudaValues = readConstants(fileName);
    for (E constant : constants) {
      assertThat(cudaValues)
          .contains(entry(constant.name(), (double) getCode.applyAsInt(constant)));
    }
  }

  private static int invokeStatic(Class<?> owner, String name, Enum<?> argument) {
    Method method =
        ReflectionSupport.findMethod(owner, name, argument.getDeclaringClass()).orElseThrow();
    return (int) ReflectionSupport.invokeMethod(method, null, argument);
  }

  /** The constants and enumerators of a file and its headers, with NaN for an unknown value. */
  private static Map<String, Double> readConstants(String fileName) throws IOException {
    String source = Files.readString(Path.of("kernels", fileName)).replaceAll("//.*", "");
    Map<String, Double> values = new HashMap<>();
    for (Matcher include = INCLUDE.matcher(source); include.find(); ) {
      values.putAll(readConstants(include.group(1)));
    }
    for (Matcher declaration = DECLARATION.matcher(source); declaration.find(); ) {
      double value = -1;
      for (String item : declaration.group(declaration.group(1) == null ? 2 : 1).split(",", -1)) {
        String[] sides = item.split("=", 2);
        value =
            sides.length == 1
                ? value + 1
                : evaluate(Arrays.asList(sides[1].strip().split("\\s+")), values);
        values.put(sides[0].strip(), value);
      }
    }
    return values;
  }

  /**
   * Evaluates numbers and names joined by {@code +}, {@code *} and exact {@code /}, or gives NaN.
   */
  private static double evaluate(List<String> tokens, Map<String, Double> values) {
    String first = tokens.getFirst();
    if (tokens.size() == 1 && NUMBER.matcher(first).matches()) {
      return first.endsWith("f") ? Float.parseFloat(first) : Double.parseDouble(first);
    }
    if (tokens.size() < 3) {
      return tokens.size() == 1 ? values.getOrDefault(first, Double.NaN) : Double.NaN;
    }
    int operator = tokens.contains("+") ? tokens.lastIndexOf("+") : tokens.size() - 2;
    double left = evaluate(tokens.subList(0, operator), values);
    double right = evaluate(tokens.subList(operator + 1, tokens.size()), values);
    return switch (tokens.get(operator)) {
      case "+" -> left + right;
      case "*" -> left * right;
      case "/" -> left % right == 0 ? left / right : Double.NaN;
      default -> Double.NaN;
    };
  }
}
