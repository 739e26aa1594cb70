package tempograph.events.model.neural;

/**
 * The settings of a network other than its sizes.
 *
 * @param markCount the number of mark features per event
 * @param hasHeads whether VAETPP has the linear heads for the next wait and type
 * @param waitUnit the time unit of the heads' outputs and of Gompertz rates
 * @param chunkLength the maximum number of scored steps per chunk; see {@link SequenceChunker}
 */
public record ArchitectureOptions(
    int markCount, boolean hasHeads, double waitUnit, int chunkLength) {
  public static final ArchitectureOptions NONE =
      new ArchitectureOptions(0, false, 1, Integer.MAX_VALUE);
}
