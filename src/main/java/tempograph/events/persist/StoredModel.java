package tempograph.events.persist;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tempograph.events.Provenance;
import tempograph.events.anomaly.CountReference;
import tempograph.events.data.EventFilter;
import tempograph.events.graph.GraphEstimate;
import tempograph.events.model.ModelComponents;

/**
 * The content of a model file.
 *
 * @param graph null for a model without one
 * @param filters the events that {@code fitted} has learned from, for each training run; none
 *     before format version 3
 * @param holdout null unless {@code fitted} has also learned from its test part
 * @param countReference null in an early file, and for a log of very few events
 */
public record StoredModel(
    ModelComponents fitted,
    @Nullable GraphEstimate graph,
    Provenance provenance,
    List<EventFilter> filters,
    @Nullable Holdout holdout,
    @Nullable CountReference countReference) {
  /**
   * The model as it was tested.
   *
   * @param testFrom when its test part begins, in the log's unit
   */
  public record Holdout(ModelComponents fitted, double testFrom) {}
}
