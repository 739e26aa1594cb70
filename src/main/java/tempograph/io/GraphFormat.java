package tempograph.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** File formats for a directed graph. Each escapes node names, so that they remain plain text. */
public enum GraphFormat {
  CSV,
  GRAPHML,
  DOT;

  /**
   * A graph as a table of edges.
   *
   * @param columns among them {@code source} and {@code target}
   * @param types each column's GraphML type: {@code int}, {@code double} or {@code string}
   */
  public record Edges(
      List<String> nodes, List<String> columns, List<String> types, Iterable<List<String>> rows) {
    private int[] getAttributeIndices() {
      return IntStream.range(0, columns.size())
          .filter(i -> !List.of("source", "target").contains(columns.get(i)))
          .toArray();
    }

    /** An empty cell is an unknown value, which a typed attribute cannot hold. */
    private int[] getAttributeIndices(List<String> row) {
      return Arrays.stream(getAttributeIndices()).filter(i -> !row.get(i).isEmpty()).toArray();
    }

    private String getCell(List<String> row, String column) {
      return row.get(columns.indexOf(column));
    }
  }

  private static final Pattern INVALID_XML_CHARACTER =
      Pattern.compile("[\\p{Cc}\\p{Cs}\\uFFFE\\uFFFF]");

  /** The format that matches the extension of {@code file}; CSV for standard output. */
  public static GraphFormat of(Path file) {
    if (StandardOutput.isDenotedBy(file)) {
      return CSV;
    }
    String name = file.toString().toUpperCase(Locale.ROOT);
    return Arrays.stream(values())
        .filter(format -> name.endsWith("." + format))
        .findAny()
        .orElseThrow(() -> new InputException(file + ": end the name in .csv, .graphml or .dot"));
  }

  /** Writes the graph, and leaves the stream open. */
  public void write(OutputStream out, Edges edges) throws IOException {
    Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
    switch (this) {
      case CSV -> CsvOutput.write(out, edges.columns, edges.rows);
      case DOT -> writeDot(text, edges);
      case GRAPHML -> {
        try {
          writeGraphMl(XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text), edges);
        } catch (XMLStreamException e) {
          throw new IOException(e);
        }
      }
    }
    text.flush();
  }

  private static void writeDot(Writer out, Edges edges) throws IOException {
    out.write("digraph {\n");
    for (String node : edges.nodes) {
      out.write("  " + quoteDotString(node) + ";\n");
    }
    for (List<String> row : edges.rows) {
      out.write("  " + quoteDotString(edges.getCell(row, "source")));
      out.write(" -> " + quoteDotString(edges.getCell(row, "target")));
      out.write(
          Arrays.stream(edges.getAttributeIndices(row))
              .mapToObj(i -> edges.columns.get(i) + "=" + quoteDotString(row.get(i)))
              .collect(Collectors.joining(", ", " [", "];\n")));
    }
    out.write("}\n");
  }

  /** Graphviz reads entities in labels, so an ampersand is written as one. */
  private static String quoteDotString(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("&", "&amp;") + '"';
  }

  private static void writeGraphMl(XMLStreamWriter xml, Edges edges) throws XMLStreamException {
    xml.writeStartDocument("UTF-8", "1.0");
    startElement(xml, "graphml");
    xml.writeDefaultNamespace("http://graphml.graphdrawing.org/xmlns");
    for (int i : edges.getAttributeIndices()) {
      String name = edges.columns.get(i);
      String type = edges.types.get(i);
      startElement(xml, "key", "id", name, "for", "edge", "attr.name", name, "attr.type", type);
      xml.writeEndElement();
    }
    startElement(xml, "graph", "edgedefault", "directed");
    for (String node : edges.nodes) {
      startElement(xml, "node", "id", node);
      xml.writeEndElement();
    }
    for (List<String> row : edges.rows) {
      startElement(
          xml,
          "edge",
          "source",
          edges.getCell(row, "source"),
          "target",
          edges.getCell(row, "target"));
      for (int i : edges.getAttributeIndices(row)) {
        xml.writeStartElement("data");
        xml.writeAttribute("key", edges.columns.get(i));
        xml.writeCharacters(sanitizeXml(row.get(i)));
        xml.writeEndElement();
      }
      xml.writeEndElement();
    }
    xml.writeCharacters("\n");
    xml.writeEndDocument();
    xml.flush();
  }

  private static void startElement(XMLStreamWriter xml, String element, String... namesAndValues)
      throws XMLStreamException {
    xml.writeCharacters("\n");
    xml.writeStartElement(element);
    for (int i = 0; i < namesAndValues.length; i += 2) {
      xml.writeAttribute(namesAndValues[i], sanitizeXml(namesAndValues[i + 1]));
    }
  }

  private static String sanitizeXml(String text) {
    return INVALID_XML_CHARACTER.matcher(text).replaceAll("\uFFFD");
  }
}
