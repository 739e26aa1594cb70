package tempograph.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.List;
import tempograph.io.AtomicFileWriter;

/** A finished page, from {@link EventReport} or {@link SeriesReport}. Immutable. */
public final class Report {
  private final List<String> findings;
  private final String html;

  Report(List<String> findings, String html) {
    this.findings = List.copyOf(findings);
    this.html = html;
  }

  /** The summary sentences at the top of the page; the main finding is first. */
  public List<String> findings() {
    return findings;
  }

  /** The whole page. It declares itself to be UTF-8. */
  public String html() {
    return html;
  }

  /** Writes the page atomically. */
  public void save(Path file) {
    AtomicFileWriter.write(file, out -> out.write(html.getBytes(UTF_8)));
  }
}
