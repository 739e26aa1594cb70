package tempograph.compute.kernel;

import tempograph.compute.DeviceUnavailableException;

/** The kernels that only THP and FullyNN use. A backend may lack them. */
public record BaselineKernels(TransformerKernels transformer, MonotoneKernels monotone) {
  /** Returns the kernels of {@code backend}, or throws {@link DeviceUnavailableException}. */
  public static BaselineKernels require(Backend backend) {
    return backend
        .findBaselineKernels()
        .orElseThrow(() ->
            new DeviceUnavailableException(
                "This device has no kernels for the models thp and fullynn. Use `device` cpu or"
                    + " cuda."));
  }
}
