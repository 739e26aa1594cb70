package tempograph.compute.tornado;

import tempograph.compute.kernel.LossKernels;
import tempograph.compute.kernel.dense.Matrix;
import uk.ac.manchester.tornado.api.math.TornadoMath;

/** Losses of single rows. A lane takes a row. */
record TornadoLosses(WorkGroupScheduler scheduler) implements LossKernels {
  /** Below this exponent, a Taylor series avoids cancellation in single precision. */
  private static final float TAYLOR_THRESHOLD = 0.25f;

  // Device code cannot use enums, so each Loss has a code.
  private static final int CATEGORY_CODE = 0;
  private static final int SQUARE_CODE = 1;
  private static final int GOMPERTZ_CODE = 2;

  @Override
  public void computeGradient(Loss loss, Matrix outputs, Matrix targets) {
    int lossCode =
        switch (loss) {
          case CATEGORY -> CATEGORY_CODE;
          case SQUARE -> SQUARE_CODE;
          case GOMPERTZ -> GOMPERTZ_CODE;
        };
    scheduler.add(
        scheduler
            .partitionByRows(EventProgram.LOSS, outputs.rows(), 1)
            .writesOwn(outputs)
            .readsOwn(targets)
            .put(outputs.columns())
            .put(lossCode));
  }

  static void computeRowGradients(FloatHeapView heap, InstructionDecoder decoder) {
    FloatMatrixView outputs = decoder.readView(heap);
    FloatMatrixView targets = decoder.readView(heap);
    int columnCount = decoder.readInt();
    int lossCode = decoder.readInt();
    for (int item = decoder.getFirstItem(); item < decoder.end; item += decoder.laneCount) {
      FloatMatrixView row = outputs.sliceFrom(item, 0);
      int nextType = targets.getInt(item, 0);
      float wait = targets.get(item, 1);
      float weight = targets.get(item, 2);
      float fires = nextType < 0 ? 0 : 1;
      switch (lossCode) {
        case CATEGORY_CODE -> computeCategoryGradient(row, columnCount, nextType, fires);
        case SQUARE_CODE -> row.set(0, 0, fires * 2 * (row.get(0, 0) - wait));
        case GOMPERTZ_CODE -> computeGompertzGradient(row, columnCount, wait, fires);
        default -> {} // Unreachable: the host writes no other code.
      }
      for (int column = 0; column < columnCount; column++) {
        row.set(0, column, weight > 0 ? weight * row.get(0, column) : 0);
      }
    }
  }

  private static void computeCategoryGradient(
      FloatMatrixView row, int columnCount, int nextType, float fires) {
    float logTotal = MixtureKernels.logSumExp(row, columnCount);
    for (int type = 0; type < columnCount; type++) {
      float probability = TornadoMath.exp(row.get(0, type) - logTotal);
      row.set(0, type, fires * (type == nextType ? probability - 1 : probability));
    }
  }

  /** {@link tempograph.compute.kernel.GompertzHazard}, without doubles. */
  private static void computeGompertzGradient(
      FloatMatrixView row, int columnCount, float wait, float fires) {
    float constantRateHazard = wait * TornadoMath.exp(Math.min(row.get(0, 0), EXPONENT_BOUND));
    float exponent = Math.min((columnCount > 1 ? row.get(0, 1) : 0) * wait, EXPONENT_BOUND);
    float mean =
        1 + exponent * (1 / 2f + exponent * (1 / 6f + exponent * (1 / 24f + exponent / 120)));
    float meanDerivative =
        1 / 2f + exponent * (1 / 3f + exponent * (1 / 8f + exponent * (1 / 30f + exponent / 144)));
    if (Math.abs(exponent) > TAYLOR_THRESHOLD) {
      float growth = TornadoMath.exp(exponent);
      mean = (growth - 1) / exponent;
      meanDerivative = (growth - mean) / exponent;
    }
    row.set(0, 0, constantRateHazard * mean - fires);
    if (columnCount > 1) {
      row.set(0, 1, wait * (constantRateHazard * meanDerivative - fires));
    }
  }
}
