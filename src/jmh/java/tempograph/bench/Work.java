package tempograph.bench;

/**
 * One call to time.
 *
 * @param amount the operations or bytes that the call needs by its definition, whatever it skips
 * @param reset restores what the call overwrites, and is not timed
 */
record Work(String shape, double amount, Runnable reset, Runnable call) {
  Work(String shape, double amount, Runnable call) {
    this(shape, amount, () -> {}, call);
  }
}
