package tempograph.compute.check;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import tempograph.compute.Device;
import tempograph.compute.Precision;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.variational.VariationalBackend;

/** Runs the kernel cases on a device, and compares it with the CPU's scalar loops. */
public final class DeviceCheck {
  /** The error allowed in single precision, relative to an output's largest value. */
  public static final double FP32_TOLERANCE = 1e-4;

  /** The same where products round their operands to TF32. */
  public static final double TF32_TOLERANCE = 1e-2;

  private DeviceCheck() {}

  public static double getTolerance(Device device) {
    return device.precision() == Precision.TF32 ? TF32_TOLERANCE : FP32_TOLERANCE;
  }

  /** A result for every case, at the device's precision. */
  public static List<CaseResult> run(Device device) {
    return run(device, getTolerance(device));
  }

  public static List<CaseResult> run(Device device, double tolerance) {
    return run(
        device,
        tolerance,
        KernelCases.listAll(device.replicas().getFirst()),
        VariationalCases.listAll());
  }

  /** A few tiny cases, quick enough to run before a device's first use. */
  public static List<CaseResult> runTiny(Device device, double tolerance) {
    return run(device, tolerance, KernelCases.listTiny(), VariationalCases.listTiny());
  }

  private static List<CaseResult> run(
      Device device,
      double tolerance,
      List<KernelCase> cases,
      List<VariationalCases.Case> seriesCases) {
    try (Device scalar = CpuDevice.scalar()) {
      Backend reference = scalar.replicas().getFirst();
      return Stream.concat(
              cases.stream().map(each -> findWorstResult(each, device, reference, tolerance)),
              runSeries(device, seriesCases).stream())
          .toList();
    }
  }

  /** The series model's cases alone; none if the device lacks its kernels. */
  static List<CaseResult> runSeries(Device device, List<VariationalCases.Case> cases) {
    try (Device scalar = CpuDevice.scalar()) {
      VariationalBackend reference = scalar.variational().orElseThrow();
      return device.variational().stream()
          .flatMap(kernels -> cases.stream().map(each -> each.compare(kernels, reference)))
          .toList();
    }
  }

  /** Every replica runs the case, because each may be a GPU of its own. */
  private static CaseResult findWorstResult(
      KernelCase kernelCase, Device device, Backend reference, double tolerance) {
    KernelOutputs expected = kernelCase.run(reference);
    return device.replicas().stream()
        .map(replica ->
            kernelCase.run(replica).compareWith(expected, kernelCase.getName(), tolerance))
        .max(Comparator.comparingDouble(CaseResult::error))
        .orElseThrow();
  }
}
