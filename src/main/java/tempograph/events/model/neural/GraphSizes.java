package tempograph.events.model.neural;

/**
 * The sizes that only a network with a graph chooses.
 *
 * @param encoderSize the width of the encoder's layers
 * @param firedTypeWidth the number of features that tell every node which type fired, or 0
 */
public record GraphSizes(int encoderSize, int firedTypeWidth) {
  /** More types share these features, and only their messages differ. */
  public static final int MAX_FIRED_TYPE_WIDTH = 32;

  /** The sizes of a new network. Only a logit per edge leaves the encoder, so it can be narrow. */
  static GraphSizes select(NetworkDefinition definition, int typeCount, int hiddenSize) {
    return definition.hasGraph()
        ? new GraphSizes(Math.ceilDiv(hiddenSize, 2), Math.min(typeCount, MAX_FIRED_TYPE_WIDTH))
        : ofPaper(hiddenSize);
  }

  /** The sizes in Yang and Zha's paper, which files before format version 5 have. */
  public static GraphSizes ofPaper(int hiddenSize) {
    return new GraphSizes(hiddenSize, 0);
  }
}
