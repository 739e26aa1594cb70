package tempograph.events.model.neural;

import java.util.Arrays;

/** The decoder's outputs for some slots, read back to the host. */
public final class DecoderOutputs {
  private final Architecture architecture;
  private final float[] distributions;
  private final float[] headOutputs;

  DecoderOutputs(Architecture architecture, float[] distributions, float[] headOutputs) {
    this.architecture = architecture;
    this.distributions = distributions;
    this.headOutputs = headOutputs;
  }

  /**
   * The parameters of each node's distribution, copied so that a clock does not retain the whole
   * pass.
   */
  public float[] getDistributions(int slot) {
    return copyRow(
        distributions,
        slot,
        architecture.constants().typeCount() * architecture.getDistributionWidth());
  }

  public float[] getHeadOutputs(int slot) {
    return copyRow(headOutputs, slot, architecture.getHeadOutputCount());
  }

  static float[] copyRow(float[] matrix, int row, int columns) {
    return Arrays.copyOfRange(matrix, row * columns, (row + 1) * columns);
  }
}
