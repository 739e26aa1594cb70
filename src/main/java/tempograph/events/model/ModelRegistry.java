package tempograph.events.model;

import tempograph.events.Variant;
import tempograph.events.model.hawkes.HawkesProcess;
import tempograph.events.model.poisson.PoissonProcess;
import tempograph.events.model.recurrent.FullyNn;
import tempograph.events.model.recurrent.LogNormMix;
import tempograph.events.model.recurrent.Rmtpp;
import tempograph.events.model.transformer.Thp;
import tempograph.events.model.vaetpp.Vaetpp;

/** Maps each {@link Variant} to its implementation. */
public final class ModelRegistry {
  private ModelRegistry() {}

  public static ModelDefinition getDefinition(Variant variant) {
    return switch (variant) {
      case VAETPP -> Vaetpp.DYNAMIC;
      case STATIC -> Vaetpp.STATIC;
      case LOGNORMMIX -> new LogNormMix();
      case FULLYNN -> new FullyNn();
      case THP -> new Thp();
      case RMTPP -> Rmtpp.WITH_SLOPE;
      case EXPONENTIAL -> Rmtpp.WITHOUT_SLOPE;
      case HAWKES -> new HawkesProcess.Definition();
      case POISSON -> new PoissonProcess.Definition();
    };
  }
}
