package tempograph.events.model.neural;

import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.sequence.SequenceBatch;

/** A network whose distributions come from the {@link Decoder}. */
public abstract class DecoderModule extends NetworkModule {
  public final Decoder decoder;

  protected DecoderModule(
      Backend backend,
      DeviceArena memory,
      Architecture architecture,
      Decoder.MessageLayerFactory messageLayerFactory) {
    super(backend, memory, architecture);
    decoder = new Decoder(backend, layers, messageLayerFactory);
  }

  @Override
  protected final void computeDistributions(SequenceBatch batch, Activations pass) {
    decoder.forward(batch, pass);
  }

  @Override
  protected final StepRunner createStepRunner() {
    return (_, _, step, pass) -> decoder.runStep(step, pass);
  }
}
