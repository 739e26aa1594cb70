package tempograph.cli.events;

import static tempograph.cli.output.ColumnType.INTEGER;
import static tempograph.cli.output.ColumnType.NUMBER;
import static tempograph.cli.output.ColumnType.TEXT;

import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import tempograph.cli.PendingDevice;
import tempograph.cli.Subcommand;
import tempograph.cli.output.RowWriter;
import tempograph.cli.output.TableOutput;
import tempograph.compute.Device;
import tempograph.events.Embeddings;
import tempograph.events.Embeddings.Embedding;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.io.JsonBuilder;

@Command(
    name = "embed",
    description = "Write a vector for each sequence and each type, from a network's states.")
public final class EventEmbedCommand extends Subcommand {
  private record Row(String kind, Embedding embedding) {}

  @Mixin ModelLogParameters parameters = new ModelLogParameters();
  @Mixin TableOutput output = new TableOutput();

  @Override
  public Integer call() {
    output.checkWritable(parameters.modelFile, parameters.inputs);
    try (var pending = new PendingDevice(this)) {
      EventModel model = loadEventModel(parameters.modelFile);
      EventLog log = parameters.readLog(model, this::printNotice);
      output.checkWritable(parameters.modelFile, log.files());
      Device device = pending.awaitDevice();
      Embeddings embeddings = model.embed(log, device, this::printNotice);
      createWriter(embeddings.types().getFirst().values().size())
          .write(
              this,
              output.file,
              "embeddings",
              sink -> {
                embeddings
                    .sequences()
                    .forEach(embedding -> sink.accept(new Row("sequence", embedding)));
                embeddings.types().forEach(embedding -> sink.accept(new Row("type", embedding)));
                return new JsonBuilder().put("device", device.name());
              });
    }
    return ExitCode.OK;
  }

  private static RowWriter<Row> createWriter(int hiddenSize) {
    var columns =
        new RowWriter<Row>()
            .addColumn("kind", TEXT, Row::kind)
            .addColumn("name", TEXT, row -> row.embedding.name())
            .addColumn("events", INTEGER, row -> row.embedding.events());
    IntStream.range(0, hiddenSize)
        .forEach(index ->
            columns.addColumn("x" + (index + 1), NUMBER, row -> row.embedding.values().get(index)));
    return columns;
  }
}
