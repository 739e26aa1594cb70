package tempograph.events.model.neural;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tempograph.events.model.neural.Samples.assertClose;

import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tempograph.compute.Device;
import tempograph.compute.DeviceUnavailableException;
import tempograph.compute.cpu.CpuDevice;
import tempograph.compute.kernel.Backend;
import tempograph.compute.kernel.DeviceArena;
import tempograph.compute.kernel.dense.Matrix;
import tempograph.compute.kernel.sequence.EventSequence;
import tempograph.compute.kernel.sequence.PackedSequenceLayout;
import tempograph.compute.kernel.sequence.SequenceBatch;
import tempograph.events.Variant;
import tempograph.events.graph.EdgeAnalyzer;
import tempograph.events.graph.EdgeEffects;
import tempograph.events.graph.EdgeStatistics;
import tempograph.events.model.InferenceSession;
import tempograph.events.model.neural.Activations.Shape;
import tempograph.events.model.neural.NetworkModule.Stage;
import tempograph.events.model.vaetpp.PassLikelihood;
import tempograph.events.model.vaetpp.Vaetpp;
import tempograph.events.model.vaetpp.VaetppActivations;
import tempograph.events.model.vaetpp.VaetppModule;
import tempograph.events.model.vaetpp.VaetppRunner;
import tempograph.nn.ParameterSpec;

/** The whole model against the oracle's golden values. Each backend has a subclass. */
public abstract class FixtureContract {
  protected abstract Device open();

  /** The error allowed, as a part of each tensor's largest value. */
  protected double tolerance() {
    return 1e-4;
  }

  @ParameterizedTest
  @ValueSource(strings = {"events-fullynn-16", "events-fullynn-5", "events-thp-16", "events-thp-5"})
  void baselineMatchesTheOracle(String name) throws IOException {
    Fixture fixture = Fixture.load(name);
    NetworkWeights network = fixture.network();
    assertThat(network.architecture().getParameterShapes())
        .containsOnlyKeys(network.weights().keySet());
    try (Device device = open()) {
      assumeTrue(device.replicas().getFirst().findBaselineKernels().isPresent());
      float[] logLikelihoods = new float[fixture.sequences().size()];
      for (int index = 0; index < logLikelihoods.length; index++) {
        logLikelihoods[index] =
            (float)
                Samples.computeLogLikelihood(
                    device, network, fixture.sequences().subList(index, index + 1));
      }
      Samples.assertClose(
          "log-likelihood", logLikelihoods, fixture.getTensor("log_likelihood"), tolerance());
      float[] gradient = Samples.computeGradient(device, network, fixture.sequences());
      int offset = 0;
      for (ParameterSpec parameter : network.architecture().listParameters()) {
        Samples.assertClose(
            parameter.name(),
            Arrays.copyOfRange(gradient, offset, offset + parameter.getSize()),
            fixture.getTensor("gradient." + parameter.name()),
            tolerance());
        offset += parameter.getSize();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "events-small",
        "events-own-clocks",
        "events-awkward",
        "events-default",
        "events-fired-types"
      })
  void matchesTheOracle(String name) throws IOException {
    Fixture fixture = Fixture.load(name);
    Architecture architecture = fixture.network().architecture();
    assertThat(architecture.getParameterShapes())
        .containsOnlyKeys(fixture.network().weights().keySet());
    architecture
        .getParameterShapes()
        .forEach((key, shape) ->
            assertThat(shape).as(key).isEqualTo(fixture.tensors().tensor("weight." + key).shape()));

    List<EventSequence> sequences =
        Arrays.stream(fixture.getPackingOrder()).mapToObj(fixture.sequences()::get).toList();
    // A few spare slots check that padding adds nothing.
    int slots = sequences.stream().mapToInt(EventSequence::getStepCount).sum() + 3;
    Shape shape = new Shape(sequences.size(), slots);
    try (Device device = open()) {
      Backend backend = device.replicas().getFirst();
      try (DeviceArena memory = backend.memory();
          ActivationWorkspace workspace = new ActivationWorkspace(backend, architecture, shape)) {
        VaetppModule model = Vaetpp.DYNAMIC.createModule(backend, memory, architecture);
        model.getParameters().write(fixture.network().weights());
        model.foldWeights();
        workspace
            .getBatch()
            .load(new PackedSequenceLayout(sequences, new long[sequences.size()], slots));
        Run run =
            new Run(
                fixture,
                backend,
                model,
                workspace.getBatch(),
                (VaetppActivations) workspace.getActivations(shape),
                tolerance());
        run.checkHeldOut();
        run.checkTerms();
        run.checkGradient(memory.allocateMatrix(1, 1));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"events-small", "events-own-clocks", "events-awkward", "events-fired-types"})
  void measuresEdgesAsTheOracleDoes(String name) throws IOException {
    Fixture fixture = Fixture.load(name);
    try (Device device = open();
        var runner = new VaetppRunner(device, fixture.network())) {
      EdgeAnalyzer.Result result =
          EdgeAnalyzer.run(
              runner,
              null,
              new EdgeEffects(
                  fixture.network(),
                  Collections.nCopies(fixture.network().getTypeCount(), 1.0),
                  device),
              fixture.network().architecture().constants(),
              new EdgeAnalyzer.Log(fixture.sequences(), List.of(), 1, false),
              fixture.sequences(),
              0,
              _ -> {});
      assertThat(result.probabilities())
          .containsExactly(runner.computeEdgeProbabilities(fixture.sequences()), within(1e-6));
      EdgeStatistics measures = result.statistics();
      // Evidence is a small difference of terms near 1, so that is the scale of its errors.
      assertThat(measures.evidence())
          .containsExactly(toDoubles(fixture.getTensor("evidence")), within(tolerance() / 10));
    }
  }

  @ParameterizedTest
  @MethodSource("tempograph.events.model.neural.Samples#listNetworkVariants")
  void gradientsAndRatesOfEveryNetworkMatchTheCpu(Variant variant) {
    NetworkWeights network =
        Samples.createNetwork(
            variant, new ArchitectureOptions(2, variant == Variant.VAETPP, 0.7, 6), 1);
    var random = new SplittableRandom(2);
    List<EventSequence> sequences =
        IntStream.of(8, 3, 0)
            .mapToObj(events -> Samples.createMarkedSequence(random, events))
            .toList();
    try (Device device = open();
        Device cpu = new CpuDevice(1)) {
      if ((variant == Variant.THP || variant == Variant.FULLYNN)
          && device.replicas().getFirst().findBaselineKernels().isEmpty()) {
        assertThatThrownBy(() -> Samples.computeGradient(device, network, sequences))
            .isInstanceOf(DeviceUnavailableException.class)
            .hasMessageContaining("cpu or cuda");
        return;
      }
      assertClose(
          "gradient",
          Samples.computeGradient(device, network, sequences),
          Samples.computeGradient(cpu, network, sequences),
          tolerance());
      assertClose(
          "rates",
          computeLastLogRates(device, network, sequences),
          computeLastLogRates(cpu, network, sequences),
          tolerance());
    }
  }

  private static float[] computeLastLogRates(
      Device device, NetworkWeights network, List<EventSequence> histories) {
    float[] rates = new float[histories.size()];
    try (InferenceSession runner = network.openSession(device)) {
      runner.traceHazards(
          histories,
          (history, _, hazards) -> {
            double[] logRates = new double[network.getTypeCount()];
            hazards.computeLogRates(0.5, logRates);
            rates[history] = (float) logRates[history];
          });
    }
    return rates;
  }

  private static double[] toDoubles(float[] values) {
    return IntStream.range(0, values.length).mapToDouble(i -> values[i]).toArray();
  }

  private record Run(
      Fixture fixture,
      Backend backend,
      VaetppModule model,
      SequenceBatch batch,
      VaetppActivations pass,
      double tolerance) {
    void checkHeldOut() {
      model.runForward(Stage.LIKELIHOOD, batch, pass);
      check("held_out", readLogLikelihoods());
    }

    void checkTerms() {
      model.encode(batch, pass);
      backend.write(fixture.getPackedTensor("noise"), pass.noise);
      model.reconstruct(batch, pass);
      assertClose(
          "prior", backend.read(pass.logits.prior()), fixture.getPackedTensor("prior"), tolerance);
      assertClose(
          "posterior",
          backend.read(pass.logits.posterior()),
          fixture.getPackedTensor("posterior"),
          tolerance);
      float[] logLikelihoods = readLogLikelihoods();
      float[] kl = readRegularizer(0);
      float[] sparsityTerms = readRegularizer(1);
      check("log_likelihood", logLikelihoods);
      check("kl", kl);
      check("heard", sparsityTerms);
      double loss =
          IntStream.range(0, kl.length)
              .mapToDouble(i -> kl[i] + fixture.sparsity() * sparsityTerms[i] - logLikelihoods[i])
              .sum();
      check("loss", new float[] {(float) (loss / countEvents())});
    }

    void checkGradient(Matrix sparsity) {
      backend.write(new float[] {(float) fixture.sparsity()}, sparsity);
      model.backward(batch, pass, sparsity);
      model.unfoldGradient();
      model
          .getParameters()
          .read(model.getParameters().getAll().gradient())
          .forEach((key, gradient) -> {
            for (int i = 0; i < gradient.length; i++) {
              gradient[i] /= countEvents();
            }
            check("gradient." + key, gradient);
          });
    }

    private float[] readLogLikelihoods() {
      PassLikelihood forecast =
          new PassLikelihood(
              batch.getLayout(), batch.getConstants(), backend.read(pass.likelihoodTerms));
      int[] order = fixture.getPackingOrder();
      float[] sums = new float[order.length];
      for (int position = 0; position < order.length; position++) {
        sums[order[position]] = (float) forecast.sumTerms(position);
      }
      return sums;
    }

    private float[] readRegularizer(int column) {
      float[] costs = backend.read(pass.regularizers.columns(column, 1));
      int[] order = fixture.getPackingOrder();
      float[] sums = new float[order.length];
      for (int graph = 0; graph < costs.length; graph++) {
        sums[order[graph % order.length]] += costs[graph];
      }
      return sums;
    }

    private float countEvents() {
      return (float) fixture.sequences().stream().mapToInt(EventSequence::getEventCount).sum();
    }

    private void check(String name, float[] actual) {
      assertClose(name, actual, fixture.getTensor(name), tolerance);
    }
  }
}
