package tempograph.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tempograph.io.JsonBuilder;

/**
 * Collects a report's text and data, and embeds them with the page's scripts. They are serialized
 * as one JSON object, so user text is never part of the markup.
 */
final class HtmlReportBuilder {
  private static final String WEBJAR = "/META-INF/resources/webjars/echarts/5.3.1/";
  private static final Pattern BRACES = Pattern.compile("\\{\\{|}}");

  private final String kind;
  private final List<String> findings = new ArrayList<>();
  private final JsonBuilder texts = new JsonBuilder();
  private final JsonBuilder data = new JsonBuilder();

  /** The kind names the page's own .html and .js resources. */
  HtmlReportBuilder(String kind, String title) {
    this.kind = kind;
    putText("title", title);
  }

  void addFinding(String finding) {
    findings.add(finding);
  }

  /** Fills the elements whose {@code data-text} is this key. */
  void putText(String key, String text) {
    texts.put(key, text);
  }

  /** An element whose {@code data-needs} names a key that was never put is left out. */
  void putData(String key, Object value) {
    data.put(key, value);
  }

  Report build() {
    putText("licence", readResources(WEBJAR, "NOTICE", "LICENSE", "licenses/LICENSE-d3"));
    String json = data.put("findings", findings).put("texts", texts).text();
    String library = readResources(WEBJAR, "dist/echarts.min.js");
    String script =
        readResources(
            "", "page.js", "charts.js", "ring.js", "network.js", "causes.js", kind + ".js");
    String body =
        renderTemplate(kind + ".html", Map.of("network", readResources("", "network.html")));
    Map<String, String> placeholders =
        Map.ofEntries(
            Map.entry("hashes", computeScriptHash(library) + " " + computeScriptHash(script)),
            Map.entry("style", readResources("", "page.css")),
            Map.entry("body", body),
            // Without a "<", nothing can end the element that holds the JSON.
            Map.entry("data", json.replace("<", "\\u003c")),
            Map.entry("library", library),
            Map.entry("script", script));
    return new Report(findings, renderTemplate("page.html", placeholders));
  }

  /** One pass, so that substituted text is never parsed as a placeholder. */
  private static String renderTemplate(String template, Map<String, String> placeholders) {
    String[] tokens = BRACES.split(readResources("", template));
    for (int index = 1; index < tokens.length; index += 2) {
      tokens[index] = Objects.requireNonNull(placeholders.get(tokens[index]), tokens[index]);
    }
    return String.join("", tokens);
  }

  private static String readResources(String directory, String... names) {
    return Stream.of(names).map(name -> readResource(directory + name)).collect(joining("\n"));
  }

  private static String readResource(String name) {
    try (InputStream in =
        Objects.requireNonNull(HtmlReportBuilder.class.getResourceAsStream(name), name)) {
      // A browser hashes a script after normalizing its line endings.
      return new String(in.readAllBytes(), UTF_8).replace("\r\n", "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the hash source that allows {@code script} under the content security policy. */
  private static String computeScriptHash(String script) {
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(script.getBytes(UTF_8));
      return "'sha256-" + Base64.getEncoder().encodeToString(digest) + "'";
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JVM has SHA-256", e);
    }
  }
}
