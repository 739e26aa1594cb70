package tempograph.compute.kernel.inference;

import tempograph.compute.kernel.DecoderScanBuffers;
import tempograph.compute.kernel.StepwiseScan;
import tempograph.compute.kernel.dense.GemmOperand;
import tempograph.compute.kernel.dense.Matrix;

/**
 * The linear maps of the decoder.
 *
 * @param input with {@code inputBias}, maps a node's features to its row of {@link
 *     DecoderScanBuffers#preactivations}
 * @param inputBias a row per type
 * @param fromState as in {@link StepwiseScan#forward}
 * @param head with the one row of {@code headBias}, maps a state to its mixture parameters
 */
public record DecoderWeights(
    GemmOperand input,
    Matrix inputBias,
    GemmOperand fromState,
    GemmOperand fromMessages,
    GemmOperand head,
    Matrix headBias) {}
