package tempograph.compute.kernel.inference;

/**
 * The distribution of the next event, given that it comes within a horizon.
 *
 * @param typeProbabilities sum to 1, or are all zero if no event can come within the horizon
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record NextEventSummary(double[] typeProbabilities, double meanWait, double medianWait) {}
