package tempograph;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.TOP_LEVEL_CLASSES;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import tempograph.events.ClusterLog;
import tempograph.events.EventLog;
import tempograph.events.EventModel;
import tempograph.events.Training;
import tempograph.events.Trials;
import tempograph.series.Backtest;
import tempograph.series.Panel;
import tempograph.series.SeriesModel;
import tempograph.series.Study;

class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("tempograph");

  @Test
  void importsPointOneWay() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .ensureAllClassesAreContainedInArchitecture()
        .layer("cli")
        .definedBy("tempograph.cli..")
        .optionalLayer("report")
        .definedBy("tempograph.report..")
        .optionalLayer("cluster")
        .definedBy("tempograph.cluster..")
        .layer("events")
        .definedBy("tempograph.events..")
        .layer("series")
        .definedBy("tempograph.series..")
        .layer("nn")
        .definedBy("tempograph.nn..")
        .layer("compute")
        .definedBy("tempograph.compute..")
        .layer("io")
        .definedBy("tempograph.io..")
        .layer("shared")
        .definedBy("tempograph.math..", "tempograph.parallel..")
        .whereLayer("cli")
        .mayOnlyAccessLayers("report", "cluster", "events", "series", "compute", "io", "shared")
        .whereLayer("report")
        .mayOnlyAccessLayers("events", "series", "compute", "io", "shared")
        .whereLayer("cluster")
        .mayOnlyAccessLayers("events", "series", "compute", "io", "shared")
        .whereLayer("series")
        .mayOnlyAccessLayers("compute", "io", "shared")
        .whereLayer("events")
        .mayOnlyAccessLayers("nn", "compute", "io", "shared")
        .whereLayer("nn")
        .mayOnlyAccessLayers("compute", "shared")
        .whereLayer("compute")
        .mayOnlyAccessLayers("shared")
        .whereLayer("shared")
        .mayNotAccessAnyLayer()
        .whereLayer("io")
        .mayNotAccessAnyLayer()
        .check(PRODUCT);
  }

  @Test
  void siblingPackagesHaveNoCycles() {
    PRODUCT.stream()
        .map(type -> type.getPackageName().replaceFirst("\\.\\w+$", ""))
        .distinct()
        .forEach(parent ->
            slices().matching(parent + ".(*)..").should().beFreeOfCycles().check(PRODUCT));
  }

  /**
   * A pattern that matches no class would silently leave the vector loops to the default JIT
   * policy.
   */
  @Test
  void jitFlagsMatchTheVectorLoops() throws IOException {
    String prefix = "tempograph.compute.cpu.loops.Vector";
    assertThat(Files.readAllLines(Path.of("src/main/resources/tempograph/jvm.options")))
        .filteredOn(line -> line.contains("::"))
        .isNotEmpty()
        .allMatch(line -> line.contains("," + prefix + "*::*"));
    classes()
        .that()
        .haveNameMatching(".*\\.Vector\\w+Loops")
        .should()
        .haveNameMatching(Pattern.quote(prefix) + "\\w+")
        .check(PRODUCT);
  }

  /** A parallel stream runs on the common pool, which ignores {@code --threads}. */
  @Test
  void usesNoParallelStreams() {
    noClasses().should().callMethodWhere(target(nameMatching("parallel(Stream)?"))).check(PRODUCT);
  }

  @Test
  void onlyComputeKnowsTheBackends() {
    noClasses()
        .that()
        .resideOutsideOfPackage("tempograph.compute..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "tempograph.compute.cpu..",
            "tempograph.compute.cuda..",
            "jdk.incubator.vector..",
            "jcuda..")
        .check(PRODUCT);
  }

  @Test
  void apiPackagesContainOnlyPublicTypes() {
    classes()
        .that()
        .resideInAnyPackage("tempograph.events", "tempograph.series")
        .and()
        .areTopLevelClasses()
        .and()
        .doNotHaveSimpleName("package-info")
        .should()
        .bePublic()
        .check(PRODUCT);
  }

  /** Nested records, such as {@link Backtest.Score}, are results and are allowed. */
  @Test
  void subpackagesDoNotUseTheFacades() {
    noClasses()
        .that()
        .resideInAnyPackage("tempograph.events.*..", "tempograph.series.*..")
        .should()
        .dependOnClassesThat(
            belongToAnyOf(
                    EventModel.class,
                    EventLog.class,
                    ClusterLog.class,
                    Training.class,
                    Trials.class)
                .or(
                    TOP_LEVEL_CLASSES.and(
                        belongToAnyOf(
                            SeriesModel.class, Panel.class, Backtest.class, Study.class))))
        .check(PRODUCT);
  }

  @Test
  void theNetworkKnowsNoFiles() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "tempograph.events.model.neural..",
            "tempograph.events.model.vaetpp..",
            "tempograph.events.model.recurrent..",
            "tempograph.events.train")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("tempograph.io..", "tempograph.events.data..")
        .check(PRODUCT);
  }
}
