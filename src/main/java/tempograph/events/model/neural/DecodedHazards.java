package tempograph.events.model.neural;

import org.jspecify.annotations.Nullable;
import tempograph.compute.kernel.inference.HistoryTable;
import tempograph.events.model.ConditionalHazards;
import tempograph.events.model.Hazards;

/**
 * Hazards that depend on the current step's outputs alone. They are decoded when the step first
 * reads them.
 */
public final class DecodedHazards implements HazardTracker {
  /** It is thread-safe. */
  public interface HazardDecoder {
    Hazards decodeHazards(float[] distributionParameters, float[] headOutputs);

    default HistoryTable.HostHazards toHostHazards() {
      return (parameters, logits, elapsed) ->
          ConditionalHazards.conditionOnNoEvent(
              elapsed, decodeHazards(parameters, logits), logits.length);
    }
  }

  private final HazardDecoder decoder;
  private float[] distributionParameters = {};
  private float[] headOutputs = {};
  private @Nullable Hazards decoded;

  public DecodedHazards(HazardDecoder decoder) {
    this.decoder = decoder;
  }

  @Override
  public void advance(double time, int eventType, DecoderOutputs outputs, int slot, float[] graph) {
    distributionParameters = outputs.getDistributions(slot);
    headOutputs = outputs.getHeadOutputs(slot);
    decoded = null;
  }

  @Override
  public void computeCumulativeHazards(double wait, double[] byType) {
    getDecoded().computeCumulativeHazards(wait, byType);
  }

  @Override
  public void computeLogRates(double wait, double[] byType) {
    getDecoded().computeLogRates(wait, byType);
  }

  private Hazards getDecoded() {
    if (decoded == null) {
      decoded = decoder.decodeHazards(distributionParameters, headOutputs);
    }
    return decoded;
  }
}
