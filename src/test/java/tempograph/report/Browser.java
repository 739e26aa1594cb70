package tempograph.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** A report in headless Chromium. A test that opens one is skipped where there is no Chromium. */
final class Browser {
  /**
   * Names that HTML, JSON, a spreadsheet, the page's template or ECharts could interpret as code.
   */
  static final List<String> SPECIAL_CHARACTER_NAMES =
      List.of(
          "<script>",
          "</script>",
          "a\"b\\",
          "=SUM(A1)",
          "{b}",
          "{a|x}",
          "__proto__",
          "<!--",
          "<img src=x>",
          "{{data}}$1",
          "toString",
          "é&amp;日");

  /** It warns of each Chromium that is newer than Selenium, about an API that is not used here. */
  private static final Logger DEVTOOLS = Logger.getLogger("org.openqa.selenium.devtools");

  private static final int DESKTOP_WIDTH = 1300;

  private static ChromeDriver driver;

  private Browser() {}

  static Browser open(Report report, Path directory) {
    if (driver == null) {
      driver = startDriver();
    }
    Path file = directory.resolve("report.html");
    report.save(file);
    var browser = new Browser();
    browser.drainConsoleMessages();
    browser.setWidth(DESKTOP_WIDTH);
    driver.get(file.toUri().toString());
    return browser;
  }

  private static ChromeDriver startDriver() {
    Optional<File> chromium = findExecutable("chromium");
    Optional<File> chromedriver = findExecutable("chromedriver");
    assumeTrue(
        chromium.isPresent() && chromedriver.isPresent(), "no chromium and chromedriver on PATH");
    DEVTOOLS.setLevel(Level.SEVERE);
    var options =
        new ChromeOptions()
            .setBinary(chromium.orElseThrow())
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync");
    if (System.getProperty("user.name").equals("root")) {
      // Chromium does not start as root without it.
      options.addArguments("--no-sandbox");
    }
    options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "ALL"));
    var service =
        new ChromeDriverService.Builder().usingDriverExecutable(chromedriver.orElseThrow()).build();
    var started = new ChromeDriver(service, options);
    Runtime.getRuntime().addShutdownHook(new Thread(started::quit));
    return started;
  }

  private static Optional<File> findExecutable(String name) {
    return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
        .map(directory -> Path.of(directory, name))
        .filter(Files::isExecutable)
        .map(Path::toFile)
        .findFirst();
  }

  void setWidth(int pixels) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", pixels, "height", 900, "deviceScaleFactor", 1, "mobile", false));
    driver.executeAsyncScript("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))");
  }

  Object executeScript(String script, Object... arguments) {
    return driver.executeScript(script, arguments);
  }

  WebElement findElement(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  /** The value of a JavaScript expression for {@code each} element that a selector finds. */
  List<String> evaluateForEach(String selector, String expression) {
    var values =
        (List<?>)
            executeScript(
                "return [...document.querySelectorAll(arguments[0])].map((each) => `${"
                    + expression
                    + "}`)",
                selector);
    return values.stream().map(String::valueOf).toList();
  }

  List<String> getTexts(String selector) {
    return evaluateForEach(selector, "each.textContent.replaceAll('\\u200b', '')");
  }

  /** The outlines of the arrows on the ring. */
  List<String> getArrowPaths() {
    return evaluateForEach("#ring path[fill=none][d*=Q]", "each.getAttribute('d')");
  }

  /** Returns the text and transform of each ring label. */
  List<String> getLabelPositions() {
    return evaluateForEach("#ring text", "each.textContent + each.getAttribute('transform')");
  }

  /** The tooltip of a mark in a chart's first series. */
  String getTooltipText(String chart, int dataIndex) {
    executeScript(
        "echarts.getInstanceByDom(document.getElementById(arguments[0])).dispatchAction({type:"
            + " 'showTip', seriesIndex: 0, dataIndex: arguments[1]})",
        chart,
        dataIndex);
    return getTexts("#" + chart + " .tip").getFirst();
  }

  /** Returns the console messages since the last call. */
  List<String> drainConsoleMessages() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  /**
   * Asserts that exactly {@code charts} exist and contain marks, and that the page has no errors.
   */
  void assertRendered(String... charts) {
    assertThat(drainConsoleMessages()).isEmpty();
    assertThat(evaluateForEach(".chart", "each.id")).containsExactly(charts);
    for (String chart : charts) {
      assertThat(
              evaluateForEach(
                  "#" + chart + " svg path",
                  "each.getAttribute('fill') + each.getAttribute('stroke')"))
          .as("marks of %s", chart)
          .anyMatch(paint -> paint.matches(".*(#1c2530|#1f66b3|rgb\\().*"));
    }
    assertThat(getTexts("main").getFirst()).doesNotContain("undefined", "NaN", "null", "Infinity");
    assertThat(evaluateForEach("main svg path", "each.getAttribute('d')"))
        .noneMatch(path -> path.contains("NaN"));
    assertThat(getTexts("[data-text]")).doesNotContain("");
    assertThat(getTexts("script, img")).as("the data, the library and the page's code").hasSize(3);
    assertThat(
            executeScript(
                "return Object.keys(Object.prototype).length + Object.keys(({}).toString).length"))
        .isEqualTo(0L);
    assertThat(executeScript("return document.documentElement.scrollWidth <= innerWidth"))
        .as("fits the window")
        .isEqualTo(true);
    if (executeScript("return innerWidth").equals((long) DESKTOP_WIDTH)) {
      evaluateForEach("main details", "each.open = true");
      assertThat(
              evaluateForEach(
                  ".scroll", "each.scrollWidth > each.clientWidth ? each.parentNode.id : ''"))
          .as("tables with a clipped column")
          .allMatch(String::isEmpty);
    }
  }
}
