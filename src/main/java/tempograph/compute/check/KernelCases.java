package tempograph.compute.check;

import static tempograph.compute.check.BufferLayout.PACKED;
import static tempograph.compute.kernel.dense.Activation.ELU;

import java.util.List;
import java.util.stream.Stream;
import tempograph.compute.Clocks;
import tempograph.compute.kernel.Backend;

/** The one table of cases that every backend must pass. They are small enough for an emulator. */
public final class KernelCases {
  private KernelCases() {}

  public static List<KernelCase> listAll(Backend backend) {
    return Stream.of(
            listTiny(),
            DenseCases.listAll(),
            LayerCases.listAll(),
            BatchCases.listAll(),
            MessageCases.listAll(),
            RecurrenceCases.listAll(),
            EdgeCases.listAll(),
            LikelihoodCases.listAll(),
            InferenceCases.listAll(),
            LossCases.listAll(),
            backend.findBaselineKernels().map(_ -> BaselineCases.listAll()).orElse(List.of()),
            OptimiserCases.listAll())
        .flatMap(List::stream)
        .toList();
  }

  /** The kernels of a training step on a few events, at the default model's widths. */
  public static List<KernelCase> listTiny() {
    return List.of(
        DenseCases.createLayerCase(20, 64, 64, ELU, PACKED),
        BatchCases.createFeatureCase(BatchFixture.TINY, PACKED),
        MessageCases.createMeanCase(BatchFixture.TINY, 64, InputDistribution.PLAIN, PACKED),
        LayerCases.createNodeNetworkCase(5, 5, 5, 64, true, PACKED),
        LayerCases.createGruSequenceCase(2, 5, 64, false, PACKED),
        RecurrenceCases.createScanCase(BatchFixture.TINY, 64, InputDistribution.PLAIN, PACKED),
        EdgeCases.createEdgeCase(BatchFixture.TINY, false, PACKED),
        LikelihoodCases.createLikelihoodCase(BatchFixture.TINY, 16, Clocks.HEARD, PACKED),
        OptimiserCases.createAdamCase(300, 250, 5, PACKED));
  }
}
