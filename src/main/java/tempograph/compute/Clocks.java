package tempograph.compute;

/** Which events restart a receiver's clock. */
public enum Clocks {
  /** Its own events, and those of every type with an edge to it. */
  HEARD,
  /** Only its own, as in the paper. */
  OWN
}
