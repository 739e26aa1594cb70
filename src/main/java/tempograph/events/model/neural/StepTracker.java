package tempograph.events.model.neural;

/** Advances through the decoder's outputs for one sequence. */
public interface StepTracker {
  /**
   * Moves to the next step, whose outputs are in {@code slot}.
   *
   * @param graph the edges of the step's interval, by receiver and sender
   */
  void advance(double time, int eventType, DecoderOutputs outputs, int slot, float[] graph);

  interface Observer<T> {
    /** {@code tracker} is at {@code step} only during the call. */
    void observeStep(int sequence, int step, T tracker);
  }
}
