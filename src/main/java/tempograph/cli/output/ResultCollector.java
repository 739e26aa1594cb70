package tempograph.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.List;
import tempograph.io.JsonBuilder;

/** Keeps a command's text, JSON object and one of its tables in memory, for the Python package. */
public final class ResultCollector {
  /** The name of the table that {@code --output} writes. Other tables have their option's name. */
  public static final String MAIN_TABLE = "output";

  private final String tableName;
  private final ByteArrayOutputStream text = new ByteArrayOutputStream();
  private JsonBuilder summary = new JsonBuilder();
  private List<ResultColumn> columns = List.of();

  /** {@code tableName} selects the table to collect. */
  public ResultCollector(String tableName) {
    this.tableName = tableName;
  }

  public boolean collectsTable(String name) {
    return tableName.equals(name);
  }

  /** Receives the lines of text that the command prints. */
  public ByteArrayOutputStream getTextStream() {
    return text;
  }

  public void setSummary(JsonBuilder result) {
    summary = result;
  }

  void setColumns(List<ResultColumn> tableColumns) {
    columns = tableColumns;
  }

  /** Empty if the command has no table. */
  public List<ResultColumn> getColumns() {
    return columns;
  }

  /** All but the arrays of the columns, as JSON. */
  public String describe() {
    return new JsonBuilder()
        .put("text", text.toString(UTF_8))
        .put("summary", summary)
        .put("columns", columns.stream().map(ResultColumn::describe).toList())
        .text();
  }
}
