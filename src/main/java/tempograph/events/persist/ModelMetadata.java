package tempograph.events.persist;

import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import tempograph.compute.Clocks;
import tempograph.events.Evaluation;
import tempograph.events.Provenance;
import tempograph.events.ReadOptions;
import tempograph.events.Split;
import tempograph.events.TrainOptions;
import tempograph.events.Unit;
import tempograph.events.Variant;
import tempograph.events.WindowOptions;
import tempograph.events.data.Continuity;
import tempograph.events.data.EventFilter;
import tempograph.events.data.LogClock;
import tempograph.events.data.MarkEncoderSet;
import tempograph.events.data.PreprocessingConfig;
import tempograph.events.data.TimeQuantization;
import tempograph.events.data.WindowSpec;
import tempograph.events.model.ModelReader;
import tempograph.io.DateOrder;
import tempograph.io.JsonBuilder;
import tempograph.io.JsonReader;

/**
 * The JSON in a model file. Each key is spelled out here, so that renaming a field in the code
 * cannot change the format.
 */
public final class ModelMetadata {
  /** The key of {@link StoredModel.Holdout#testFrom} in {@code training}. */
  static final String TEST_FROM_KEY = "test_from";

  private ModelMetadata() {}

  static JsonBuilder encode(StoredModel model, Map<String, Number> constants) {
    Provenance provenance = model.provenance();
    return new JsonBuilder()
        .put("types", model.fitted().types())
        .put(ModelReader.CONSTANTS_KEY, constants.isEmpty() ? null : constants)
        .put("framing", encode(model.fitted().preprocessing()))
        .put("reading", encode(provenance.reading()))
        .put("options", encode(provenance.options()))
        .put(
            "training",
            new JsonBuilder()
                .put("fingerprint", HexFormat.of().toHexDigits(provenance.fingerprint()))
                .put("sequences", provenance.sequences())
                .put("events", provenance.events())
                .put("epochs", provenance.epochs())
                .put("validation_nll", provenance.validationNll())
                .put("test_sequences", provenance.test().sequences())
                .put("test_events", provenance.test().events())
                .put("test_nll", provenance.test().nll())
                .put("test_poisson_nll", provenance.test().poissonNll())
                .put("updates", provenance.updates())
                .put(TEST_FROM_KEY, model.holdout() == null ? null : model.holdout().testFrom())
                .put("filters", model.filters().stream().map(ModelMetadata::encode).toList()));
  }

  private static JsonBuilder encode(EventFilter filter) {
    return new JsonBuilder()
        .put("size", filter.size())
        .put("from", filter.from())
        .put("until", filter.until());
  }

  /** {@code readBits} gives the bits of the filter with an index. */
  static List<EventFilter> decodeFilters(JsonReader metadata, IntFunction<BitSet> readBits) {
    JsonReader training = metadata.getObject("training");
    var filters = new ArrayList<EventFilter>();
    for (JsonReader filter :
        training.has("filters") ? training.getObjects("filters") : List.<JsonReader>of()) {
      filters.add(
          new EventFilter(
              (long) ModelReader.readPositive(filter, "size"),
              readBits.apply(filters.size()),
              filter.getNumber("from").doubleValue(),
              filter.getNumber("until").doubleValue()));
    }
    return List.copyOf(filters);
  }

  static Provenance decodeProvenance(JsonReader metadata, List<Double> curve) {
    JsonReader training = metadata.getObject("training");
    return new Provenance(
        decodeReadOptions(metadata.getObject("reading")),
        decodeTrainOptions(metadata.getObject("options")),
        HexFormat.fromHexDigitsToLong(training.getString("fingerprint")),
        training.getNumber("sequences").longValue(),
        training.getNumber("events").longValue(),
        training.getNumber("epochs").intValue(),
        curve,
        training.getNumber("validation_nll").doubleValue(),
        new Evaluation(
            true,
            training.getNumber("test_sequences").longValue(),
            training.getNumber("test_events").longValue(),
            training.getNumber("test_nll").doubleValue(),
            training.getNumber("test_poisson_nll").doubleValue(),
            0),
        training.has("updates") ? training.getNumber("updates").intValue() : 0);
  }

  private static JsonBuilder encode(PreprocessingConfig preprocessing) {
    return new JsonBuilder()
        .put("layout", preprocessing.layout())
        .put("calendar", preprocessing.window().calendar())
        .put("period", preprocessing.window().period())
        .put("opens", preprocessing.window().startOffset())
        .put("length", preprocessing.window().length())
        .put("unit", preprocessing.unit())
        .put("zone", encodeZone(preprocessing.clock().zone()))
        .put("follows_offsets", preprocessing.clock().followsOffsets() ? true : null)
        .put("resolution", preprocessing.quantization().resolution())
        .put("sliver", preprocessing.quantization().sliver())
        .put("rounding_shares", preprocessing.quantization().roundingShares())
        .put("seed", preprocessing.seed())
        .put("marks", preprocessing.marks().json())
        .put("mean_gap", preprocessing.continuity().meanGap())
        .put("history", preprocessing.continuity().historyLength())
        .put("keeps_clocks", preprocessing.continuity().keepsClocks() ? null : false);
  }

  static PreprocessingConfig decodePreprocessing(JsonReader metadata) {
    JsonReader preprocessing = metadata.getObject("framing");
    List<Double> roundingShares =
        preprocessing.getList("rounding_shares", Number.class).stream()
            .map(Number::doubleValue)
            .toList();
    if (!roundingShares.isEmpty() && roundingShares.size() != TimeQuantization.ROUNDINGS.size()) {
      throw new IllegalArgumentException("'rounding_shares' has the wrong length");
    }
    return new PreprocessingConfig(
        preprocessing.getEnum("layout", PreprocessingConfig.Layout.class),
        new WindowSpec(
            ModelReader.readPositive(preprocessing, "period"),
            preprocessing.getNumber("opens").doubleValue(),
            ModelReader.readPositive(preprocessing, "length"),
            preprocessing.getBoolean("calendar")),
        decodeUnit(preprocessing),
        new LogClock(
            decodeZone(preprocessing),
            preprocessing.has("follows_offsets") && preprocessing.getBoolean("follows_offsets")),
        new TimeQuantization(
            preprocessing.getNumber("resolution").doubleValue(),
            ModelReader.readPositive(preprocessing, "sliver"),
            roundingShares),
        preprocessing.getNumber("seed").longValue(),
        MarkEncoderSet.from(preprocessing, "marks", metadata.getList("types", String.class).size()),
        preprocessing.has("history")
            ? new Continuity(
                preprocessing.getNumber("mean_gap").doubleValue(),
                preprocessing.getNumber("history").intValue(),
                !preprocessing.has("keeps_clocks") || preprocessing.getBoolean("keeps_clocks"))
            : Continuity.NONE);
  }

  private static JsonBuilder encode(ReadOptions readOptions) {
    return new JsonBuilder()
        .put("time", readOptions.time())
        .put("type", readOptions.type())
        .put("sequence", readOptions.sequence())
        .put("date_order", readOptions.dateOrder())
        .put("exact_names", readOptions.exactNames())
        .put("top_types", readOptions.topTypes())
        .put("marks", readOptions.marks().isEmpty() ? null : readOptions.marks())
        .put(
            "store_mark_values",
            (readOptions.marks().isEmpty() || readOptions.storeMarkValues()) ? null : false)
        .put("count", readOptions.count())
        .put("time_format", readOptions.timeFormat())
        .put("year", readOptions.year())
        .put("reference_date", Objects.toString(readOptions.referenceDate(), null))
        .put("from", readOptions.from())
        .put("to", readOptions.to())
        .put("zone", encodeZone(readOptions.zone()));
  }

  private static ReadOptions decodeReadOptions(JsonReader readOptions) {
    return new ReadOptions(
        readOptions.getList("time", String.class),
        readOptions.getOptionalString("type"),
        readOptions.getOptionalString("sequence"),
        readOptions.has("date_order") ? readOptions.getEnum("date_order", DateOrder.class) : null,
        readOptions.getBoolean("exact_names"),
        readOptions.has("top_types") ? readOptions.getNumber("top_types").intValue() : null,
        readOptions.has("marks") ? readOptions.getList("marks", String.class) : List.of(),
        readOptions.getOptionalString("count"),
        readOptions.getOptionalString("time_format"),
        readOptions.has("year") ? readOptions.getNumber("year").intValue() : null,
        readOptions.has("reference_date")
            ? LocalDate.parse(readOptions.getString("reference_date"))
            : null,
        readOptions.getOptionalString("from"),
        readOptions.getOptionalString("to"),
        decodeZone(readOptions),
        // Without this key, a model with marks stores their values.
        readOptions.has("store_mark_values")
            ? readOptions.getBoolean("store_mark_values")
            : readOptions.has("marks"));
  }

  public static JsonBuilder encode(TrainOptions options) {
    WindowOptions windows = options.windows();
    return new JsonBuilder()
        .put("window", windows.window())
        .put("intervals", windows.intervals())
        .put("unit", windows.unit())
        .put("zone", encodeZone(windows.zone()))
        .put("resolution", windows.resolution())
        .put("split", windows.split())
        .put("model", options.variant())
        .put("clocks", options.clocks())
        .put("hidden", options.hidden())
        .put("components", options.components())
        .put("epochs", options.epochs())
        .put("batch", options.batch())
        .put(
            "learning_rate",
            options.learningRate() == TrainOptions.AUTO ? null : options.learningRate())
        .put("sparsity", options.sparsity())
        .put("heads", options.heads())
        .put("seed", options.seed());
  }

  private static TrainOptions decodeTrainOptions(JsonReader options) {
    return new TrainOptions(
        new WindowOptions(
            options.getString("window"),
            options.getNumber("intervals").intValue(),
            decodeUnit(options),
            decodeZone(options),
            options.getOptionalString("resolution"),
            options.getEnum("split", Split.class)),
        options.getEnum("model", Variant.class),
        options.getEnum("clocks", Clocks.class),
        options.getNumber("hidden").intValue(),
        options.getNumber("components").intValue(),
        options.getNumber("epochs").intValue(),
        options.getNumber("batch").intValue(),
        options.has("learning_rate")
            ? options.getNumber("learning_rate").doubleValue()
            : TrainOptions.AUTO,
        options.getNumber("sparsity").doubleValue(),
        options.has("heads") && options.getBoolean("heads"),
        options.getNumber("seed").longValue(),
        /* selectsVariant= */ false);
  }

  private static @Nullable Unit decodeUnit(JsonReader json) {
    return json.has("unit") ? json.getEnum("unit", Unit.class) : null;
  }

  private static @Nullable ZoneId decodeZone(JsonReader json) {
    return json.has("zone") ? ZoneId.of(json.getString("zone")) : null;
  }

  private static @Nullable String encodeZone(@Nullable ZoneId zone) {
    return zone == null ? null : zone.getId();
  }
}
