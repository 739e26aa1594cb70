package tempograph.events;

import tempograph.events.model.ModelRegistry;

/** The kind of model. {@link #VAETPP}, {@link #STATIC} and {@link #HAWKES} have a graph. */
public enum Variant {
  /** A graph for each interval of the window. */
  VAETPP,
  /** One graph for the whole window. */
  STATIC,
  /** A GRU over all events, with a mixture of log-normals for the wait. */
  LOGNORMMIX,
  /** The same GRU, with a monotone network for the cumulative hazard. */
  FULLYNN,
  /** The same GRU, with a rate that rises or falls exponentially after each event. */
  RMTPP,
  /** The same GRU, with a rate that is constant between events. */
  EXPONENTIAL,
  /** The transformer Hawkes process. */
  THP,
  /** A sparse Hawkes process with a delay distribution for each edge, for any number of types. */
  HAWKES,
  /** A constant rate for each type. */
  POISSON;

  public boolean hasGraph() {
    return ModelRegistry.getDefinition(this).hasGraph();
  }
}
