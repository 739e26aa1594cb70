package tempograph.compute.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static tempograph.compute.check.BufferLayout.PACKED;
import static tempograph.compute.check.BufferLayout.STRIDED;
import static tempograph.compute.check.Doubles.add;
import static tempograph.compute.check.Doubles.get;
import static tempograph.compute.check.Doubles.set;

import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.dense.Matrix;

/** The harness catches each kind of fault, and the table itself is sound. */
class KernelCaseTest {
  private final Backend faulty = new ReferenceBackend();

  @Test
  void namesAreUnique() {
    assertThat(KernelCases.listAll(new ReferenceBackend()))
        .extracting(KernelCase::getName)
        .doesNotHaveDuplicates();
  }

  @Test
  void everyCaseRepeatsExactlyWithFiniteOutputs() {
    assertThat(KernelCases.listAll(new ReferenceBackend()))
        .allSatisfy(kernelCase -> {
          KernelOutputs first = kernelCase.run(new ReferenceBackend());
          assertThat(first.outputs()).isNotEmpty();
          assertThat(kernelCase.run(new ReferenceBackend()).compareWith(first, "", 0))
              .as(kernelCase.getName())
              .isEqualTo(new CaseResult("", 0, true, ""));
        });
  }

  @Test
  void measuresErrorsByTheLargestValue() {
    CaseResult wrong = checkCopy(2, (_, out) -> add(out, 1, 2, 1e-3));
    assertThat(wrong.passed()).isFalse();
    assertThat(wrong.error()).isCloseTo(5e-4, within(1e-6));
    assertThat(wrong.detail()).isEqualTo("copy[5] is 2.001, not 2.0");
    assertThat(checkCopy(20, (_, out) -> add(out, 1, 2, 1e-3)).passed()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(doubles = {Double.NaN, Double.POSITIVE_INFINITY})
  void failsValuesThatAreNotFinite(double value) {
    assertThat(checkCopy(2, (_, out) -> set(out, 0, 0, value)).passed()).isFalse();
    assertThat(checkCopy(value, (_, _) -> {}).passed()).as("on both sides").isFalse();
  }

  @Test
  void anAllZeroOutputMustBeZero() {
    assertThat(checkCopy(0, (_, out) -> set(out, 0, 0, -0.0)).passed()).isTrue();
    assertThat(checkCopy(0, (_, out) -> set(out, 0, 0, 1e-30)).passed()).isFalse();
  }

  /** Before the first row, after a row, before the next one, and one row too many. */
  @ParameterizedTest
  @ValueSource(ints = {-1, 3, 18, 38})
  void failsAnOverrun(int offset) {
    CaseResult result = checkCopy(2, (_, out) -> add(viewAtOffset(out, offset), 0, 1e-3));
    assertThat(result.passed()).isFalse();
    assertThat(result.detail()).startsWith("stray write at offset " + offset + " ");
  }

  @Test
  void failsAChangedInput() {
    CaseResult result = checkCopy(2, (source, _) -> set(source, 0, 0, 1));
    assertThat(result.passed()).isFalse();
    assertThat(result.detail()).contains("input");
  }

  @Test
  void failsAReadPastAnInputEvenTimesZero() {
    assertThat(
            checkCopy(2, (source, out) -> add(out, 0, 0 * get(viewAtOffset(source, 3), 0)))
                .passed())
        .isFalse();
  }

  @Test
  void failsAnOutputThatWasNeverWritten() {
    KernelCase clear =
        new KernelCase(
            "clear",
            PACKED,
            run -> {
              Matrix out = run.createOutput(MatrixShape.of(2, 3));
              run.backend.dense().clear(out.firstRows(run.backend.equals(faulty) ? 1 : 2));
              run.record("cleared", out);
            });
    assertThat(clear.check(faulty, new ReferenceBackend(), 1e-4).passed()).isFalse();
  }

  /** Copies a 2 x 3 matrix of {@code value}, and then applies {@code fault} on one backend. */
  private CaseResult checkCopy(double value, BiConsumer<Matrix, Matrix> fault) {
    KernelCase copy =
        new KernelCase(
            "copy",
            STRIDED,
            run -> {
              Matrix source = run.createInput(MatrixShape.of(2, 3), (_, _) -> value);
              Matrix out = run.createOutput(MatrixShape.of(2, 3));
              run.backend.dense().copy(source, out);
              if (run.backend.equals(faulty)) {
                fault.accept(source, out);
              }
              run.record("copy", out);
            });
    return copy.check(faulty, new ReferenceBackend(), 1e-4);
  }

  private static Matrix viewAtOffset(Matrix matrix, int offset) {
    return new Matrix(matrix.buffer(), matrix.offset() + offset, 1, 1, 1);
  }
}
