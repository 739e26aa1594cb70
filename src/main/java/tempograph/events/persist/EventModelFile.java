package tempograph.events.persist;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tempograph.events.Limits;
import tempograph.events.Provenance;
import tempograph.events.anomaly.CountReference;
import tempograph.events.data.PreprocessingConfig;
import tempograph.events.graph.GraphTensors;
import tempograph.events.model.ModelComponents;
import tempograph.events.model.ModelReader;
import tempograph.events.model.ModelRegistry;
import tempograph.events.model.ModelSpec;
import tempograph.events.model.ModelWriter;
import tempograph.io.JsonReader;
import tempograph.io.ModelFormat;
import tempograph.io.Safetensors;
import tempograph.io.Tensor;

/** The file that docs/model-file.md describes. Later releases must read every earlier version. */
public final class EventModelFile {
  private static final ModelFormat FORMAT =
      new ModelFormat("tempograph-events", "event model", 5, 3);
  private static final String CURVE = "curve";
  private static final String FILTER_PREFIX = "filter.";
  private static final String HOLDOUT_PREFIX = "holdout.";

  private EventModelFile() {}

  public static void write(StoredModel model, Path file) {
    var writer = new ModelWriter();
    model.fitted().write(writer);
    if (model.graph() != null) {
      GraphTensors.write(model.graph(), model.fitted().types().size(), writer);
    }
    if (model.countReference() != null) {
      model.countReference().write(writer);
    }
    if (!model.provenance().curve().isEmpty()) {
      writer.putVector(CURVE, model.provenance().curve());
    }
    for (int index = 0; index < model.filters().size(); index++) {
      writer
          .tensors()
          .put(FILTER_PREFIX + index, Tensor.of(model.filters().get(index).bits().toByteArray()));
    }
    if (model.holdout() != null) {
      var holdout = new ModelWriter();
      model.holdout().fitted().write(holdout);
      holdout
          .tensors()
          .forEach((name, tensor) -> writer.tensors().put(HOLDOUT_PREFIX + name, tensor));
    }
    FORMAT.write(file, ModelMetadata.encode(model, writer.constants()), writer.tensors());
  }

  public static StoredModel read(Path file) {
    return FORMAT.read(file, EventModelFile::decode);
  }

  private static StoredModel decode(Safetensors file, JsonReader metadata) {
    List<String> types = metadata.getList("types", String.class);
    // The curve may be non-finite, at an epoch that diverged.
    double[] curve =
        file.tensors().containsKey(CURVE) ? file.tensor(CURVE).doubles() : new double[0];
    Provenance provenance =
        ModelMetadata.decodeProvenance(metadata, Arrays.stream(curve).boxed().toList());
    Limits.check(
        "the number of types",
        types.size(),
        ModelRegistry.getDefinition(provenance.options().variant()).getMaxTypeCount());
    PreprocessingConfig preprocessing = ModelMetadata.decodePreprocessing(metadata);
    ModelSpec spec = ModelSpec.of(provenance.options(), types.size(), preprocessing);
    var reader = new ModelReader(spec, file, metadata);
    return new StoredModel(
        ModelComponents.read(types, preprocessing, reader),
        spec.getDefinition().hasGraph() ? GraphTensors.read(reader) : null,
        provenance,
        ModelMetadata.decodeFilters(
            metadata, index -> BitSet.valueOf(file.tensor(FILTER_PREFIX + index).toBytes())),
        readHoldout(types, preprocessing, reader),
        CountReference.read(reader));
  }

  private static StoredModel.@Nullable Holdout readHoldout(
      List<String> types, PreprocessingConfig preprocessing, ModelReader reader) {
    JsonReader training = reader.metadata().getObject("training");
    if (!training.has(ModelMetadata.TEST_FROM_KEY)) {
      return null;
    }
    var tensors = new HashMap<String, Tensor>();
    reader
        .file()
        .tensors()
        .forEach((name, tensor) -> {
          if (name.startsWith(HOLDOUT_PREFIX)) {
            tensors.put(name.substring(HOLDOUT_PREFIX.length()), tensor);
          }
        });
    var holdoutReader =
        new ModelReader(
            reader.spec(), new Safetensors(reader.file().metadata(), tensors), reader.metadata());
    return new StoredModel.Holdout(
        ModelComponents.read(types, preprocessing, holdoutReader),
        training.getNumber(ModelMetadata.TEST_FROM_KEY).doubleValue());
  }
}
