package tempograph.compute.kernel;

import java.util.List;

/**
 * A device's kernel times and peak memory use.
 *
 * @param kernels slowest first
 * @param peakBytes the most memory that has been allocated at once since the device was opened
 */
public record DeviceProfile(List<KernelTime> kernels, long peakBytes) {
  /** One kernel's launch count and total time, averaged over replays. */
  public record KernelTime(String kernel, double launches, double microseconds) {}
}
