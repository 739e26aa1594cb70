package tempograph.series.persist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tempograph.io.InputException;
import tempograph.io.JsonBuilder;
import tempograph.io.JsonReader;
import tempograph.io.ModelFormat;
import tempograph.io.Safetensors;
import tempograph.io.Tensor;
import tempograph.series.FitOptions;
import tempograph.series.FitSummary;
import tempograph.series.Forecast;
import tempograph.series.Grouping;
import tempograph.series.SeriesModel;

/** Users have files like the one read here. Never regenerate it: add one for each new version. */
class SeriesModelFileTest {
  private static final Path VERSION_1 = Path.of("src/test/resources/models/series-v1.safetensors");

  private static final Path VERSION_2 = VERSION_1.resolveSibling("series-v2.safetensors");

  @TempDir Path directory;

  @Test
  void loadsAndRewritesVersion1() {
    SeriesModel model = SeriesModel.load(VERSION_1);
    assertThat(model.series()).containsExactly("north", "south", "level");
    assertThat(model.options())
        .isEqualTo(new FitOptions(1, Grouping.of(Map.of("north", "a", "south", "b")), 1, true, 3));
    assertThat(model.summary())
        .isEqualTo(new FitSummary(60, 1, 6, true, -101.57694015186611, 2, 0.5947422468267802));
    assertThat(model.graph().edges().toList().getLast().coefficient())
        .isCloseTo(0.81923216, within(1e-8));

    Forecast forecast = model.forecast(2, 0.9, 0);
    Forecast.Point south = forecast.points().get(4);
    assertThat(south.time() + " " + south.series()).isEqualTo("2024-02-29 south");
    assertThat(south.mean()).isCloseTo(58.7328948843, within(1e-9));
    assertThat(south.upper()).isCloseTo(60.75, within(0.05));
    assertThat(forecast.points().getLast().mean()).isCloseTo(5, within(1e-12));
    assertThat(model.after(VERSION_1.resolveSibling("series-v1.csv"), _ -> {}).forecast(2, 0.9, 0))
        .isEqualTo(forecast);

    model.save(directory.resolve("again"));
    assertThat(SeriesModel.load(directory.resolve("again")).forecast(2, 0.9, 0))
        .isEqualTo(forecast);
    var rewritten = new HashMap<>(Safetensors.read(directory.resolve("again")).tensors());
    rewritten.remove("recent.filled");
    assertThat(rewritten)
        .usingRecursiveComparison()
        .isEqualTo(Safetensors.read(VERSION_1).tensors());
  }

  @Test
  void loadsVersion2WithEnsembleHolidaysAndScenario() {
    SeriesModel model = SeriesModel.load(VERSION_2);
    assertThat(model.options()).isEqualTo(FitOptions.DEFAULT);
    assertThat(model.forms().get(1).source()).isEqualTo("x");
    assertThat(model.graph().edges())
        .singleElement()
        .satisfies(edge -> assertThat(edge.coefficient()).isCloseTo(0.55802356, within(1e-8)));
    Forecast forecast = model.forecast(2, 0.9, 0);
    assertThat(
            forecast.points().stream()
                .skip(4)
                .flatMapToDouble(point -> DoubleStream.of(point.mean(), point.upper()))
                .toArray())
        .containsExactly(
            new double[] {
              113.410038947,
              115.135961715,
              111.899582964,
              113.258261858,
              11.2024582286,
              14.3685233176,
              5,
              5
            },
            within(1e-8));
    assertThat(model.after(VERSION_2.resolveSibling("series-v2.csv"), _ -> {}).forecast(2, 0.9, 0))
        .isEqualTo(forecast);
    model.save(directory.resolve("again"));
    assertThat(SeriesModel.load(directory.resolve("again")).forecast(2, 0.9, 0))
        .isEqualTo(forecast);
  }

  @Test
  void loadsVersion3WithCollapsedProbabilitiesAndBiasCorrection() {
    SeriesModel model = SeriesModel.load(VERSION_1.resolveSibling("series-v3.safetensors"));
    assertThat(model.graph().edges().toList().getFirst().probability()).isEqualTo(0.803949);
    Forecast forecast = model.forecast(2, 0.9, 0);
    assertThat(forecast.points().getLast().mean()).isCloseTo(48.6173435168, within(1e-8));
    assertThat(forecast.points().getLast().upper()).isCloseTo(52.6387749891, within(1e-8));
    assertThat(model.after(VERSION_1.resolveSibling("series-v3.csv"), _ -> {}).forecast(2, 0.9, 0))
        .isEqualTo(forecast);
  }

  @Test
  void misshapenEnsembleTensorIsAnInputError() {
    Safetensors original = Safetensors.read(VERSION_2);
    JsonBuilder description = new JsonBuilder();
    JsonReader.parse(Objects.requireNonNull(original.metadata().get("model")))
        .values()
        .forEach((key, value) -> description.put(key.toString(), value));
    Path file = directory.resolve("damaged");
    for (String name : original.tensors().keySet()) {
      var tensors = new HashMap<>(original.tensors());
      tensors.put(name, Tensor.of(new double[7], 7, 1, 1));
      new ModelFormat("tempograph-series", "series model", 2, 2).write(file, description, tensors);
      assertRejected(file, "damaged");
    }
  }

  @Test
  void anyDamagedTensorIsAnInputError() {
    Safetensors original = Safetensors.read(VERSION_1);
    Path file = directory.resolve("damaged");
    for (String name : original.tensors().keySet()) {
      var tensors = new HashMap<>(original.tensors());
      tensors.put(name, Tensor.of(new double[7], 7, 1));
      new Safetensors(original.metadata(), tensors).write(file);
      assertRejected(file, "damaged");
    }
  }

  @Test
  void rejectsTruncatedForeignAndNewerFiles() throws IOException {
    byte[] bytes = Files.readAllBytes(VERSION_1);
    assertRejected(
        Files.write(directory.resolve("cut"), Arrays.copyOf(bytes, bytes.length - 9)), "cut short");
    assertRejected(
        VERSION_1.resolveSibling("events-v1.safetensors"), "not a Tempograph series model");
    Safetensors original = Safetensors.read(VERSION_1);
    var metadata = new HashMap<>(original.metadata());
    metadata.put("format_version", "4");
    new Safetensors(metadata, original.tensors()).write(directory.resolve("later"));
    assertRejected(directory.resolve("later"), "later release");
  }

  private static void assertRejected(Path file, String message) {
    assertThatThrownBy(() -> SeriesModel.load(file))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(message);
  }
}
