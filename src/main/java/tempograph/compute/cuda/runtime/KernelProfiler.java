package tempograph.compute.cuda.runtime;

import static jcuda.driver.CUevent_flags.CU_EVENT_DEFAULT;
import static jcuda.driver.CUevent_record_flags.CU_EVENT_RECORD_EXTERNAL;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuEventElapsedTime;
import static jcuda.driver.JCudaDriver.cuEventRecordWithFlags;
import static tempograph.compute.cuda.runtime.CudaDriver.check;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import jcuda.driver.CUevent;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import tempograph.compute.kernel.DeviceProfile.KernelTime;

/**
 * Times kernels one by one, with events inside a graph, which excludes the host's launch overhead.
 */
public final class KernelProfiler implements GraphCapture {
  private final CUstream stream;
  private final List<CUevent> events = new ArrayList<>();
  private final List<String> names = new ArrayList<>();
  private final Map<String, DoubleSummaryStatistics> microseconds = new HashMap<>();
  private int replayCount;

  public KernelProfiler(CUstream stream) {
    this.stream = stream;
  }

  @Override
  public void add(
      String name, List<KernelArgument> arguments, boolean exclusive, Consumer<CUstream> work) {
    recordEvent();
    names.add(name);
    work.accept(stream);
  }

  @Override
  public void join() {
    recordEvent();
  }

  private void recordEvent() {
    CUevent event = new CUevent();
    check(cuEventCreate(event, CU_EVENT_DEFAULT));
    events.add(event);
    check(cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_EXTERNAL));
  }

  /** Call it once the graph has run. */
  void collectTimes() {
    float[] milliseconds = new float[1];
    for (int i = 0; i < names.size(); i++) {
      check(cuEventElapsedTime(milliseconds, events.get(i), events.get(i + 1)));
      microseconds
          .computeIfAbsent(names.get(i), _ -> new DoubleSummaryStatistics())
          .accept(1e3 * milliseconds[0]);
    }
    events.forEach(JCudaDriver::cuEventDestroy);
    events.clear();
    names.clear();
    replayCount++;
  }

  /** Slowest first. */
  public List<KernelTime> getKernelTimes() {
    return microseconds.entrySet().stream()
        .map(each ->
            new KernelTime(
                each.getKey(),
                (double) each.getValue().getCount() / replayCount,
                each.getValue().getSum() / replayCount))
        .sorted(Comparator.comparingDouble(KernelTime::microseconds).reversed())
        .toList();
  }
}
