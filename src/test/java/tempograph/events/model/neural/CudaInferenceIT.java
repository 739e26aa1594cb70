package tempograph.events.model.neural;

import tempograph.compute.Device;
import tempograph.compute.Precision;
import tempograph.compute.cuda.runtime.Gpus;

final class CudaInferenceIT extends InferenceContract {
  @Override
  Device openDevice() {
    return Gpus.open(Precision.FP32);
  }
}
