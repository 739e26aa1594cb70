package tempograph.compute.kernel.dense;

/** A backend's memory. It is opaque to all other code. */
public interface DeviceBuffer {}
