package tempograph.compute;

/** An allocation did not fit. The backend can still be used. */
public final class OutOfDeviceMemoryException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public OutOfDeviceMemoryException(String device, long bytes) {
    super("%s has no room for %,d MB more".formatted(device, Math.ceilDiv(bytes, 1 << 20)));
  }
}
