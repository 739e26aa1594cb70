package tempograph.compute;

/** The device that was named is not there, or cannot be used. */
public final class DeviceUnavailableException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public DeviceUnavailableException(String message) {
    super(message);
  }
}
