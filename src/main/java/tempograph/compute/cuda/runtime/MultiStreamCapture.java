package tempograph.compute.cuda.runtime;

import static jcuda.driver.JCudaDriver.cuEventRecord;
import static jcuda.driver.JCudaDriver.cuStreamWaitEvent;
import static tempograph.compute.cuda.runtime.CudaDriver.check;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import jcuda.driver.CUevent;
import jcuda.driver.CUstream;

/**
 * Captures kernels on several streams, so that the graph has only their data dependencies. Most
 * kernels of a small model's step are short and independent, and then overlap. Results equal those
 * of sequential execution.
 */
final class MultiStreamCapture {
  private static final int STREAM_COUNT = 8;

  private final CudaContext context;
  private final List<CUstream> streams = new ArrayList<>();

  /** One for the start of a capture, and then one after each kernel. */
  private final List<CUevent> events = new ArrayList<>();

  private record Node(List<KernelArgument> arguments, boolean exclusive, BitSet ancestorsAndSelf) {
    boolean conflictsWith(Node other) {
      if (exclusive || other.exclusive) {
        return true;
      }
      for (KernelArgument argument : arguments) {
        for (KernelArgument otherArgument : other.arguments) {
          if (argument.conflictsWith(otherArgument)) {
            return true;
          }
        }
      }
      return false;
    }
  }

  MultiStreamCapture(CudaContext context, CUstream origin) {
    this.context = context;
    streams.add(origin);
    while (streams.size() < STREAM_COUNT) {
      streams.add(context.createStream());
    }
  }

  /** Call it once the origin is capturing. */
  GraphCapture start() {
    return new Capture();
  }

  private CUevent getEvent(int node) {
    while (events.size() <= node) {
      events.add(context.createEvent());
    }
    return events.get(node);
  }

  private final class Capture implements GraphCapture {
    private final List<Node> nodes = new ArrayList<>();

    /** Each stream's latest node. Node 0 is the start. */
    private final int[] tails = new int[STREAM_COUNT];

    Capture() {
      nodes.add(new Node(List.of(), true, BitSet.valueOf(new long[] {1})));
      check(cuEventRecord(getEvent(0), streams.getFirst()));
    }

    @Override
    public void add(
        String name, List<KernelArgument> arguments, boolean exclusive, Consumer<CUstream> work) {
      List<KernelArgument> memoryArguments =
          arguments.stream().filter(each -> each.region().bytes() > 0).toList();
      Node node = new Node(memoryArguments, exclusive, new BitSet());
      BitSet ancestors = node.ancestorsAndSelf;
      List<Integer> parents = new ArrayList<>();
      for (int earlier = nodes.size() - 1; earlier >= 0; earlier--) {
        if (!ancestors.get(earlier) && node.conflictsWith(nodes.get(earlier))) {
          parents.add(earlier);
          ancestors.or(nodes.get(earlier).ancestorsAndSelf);
        }
      }
      int streamIndex = exclusive ? 0 : selectStream(ancestors);
      CUstream stream = streams.get(streamIndex);
      BitSet implied = nodes.get(tails[streamIndex]).ancestorsAndSelf;
      for (int parent : parents) {
        // A stream joins the capture by its first wait, so that one is never left out.
        if (!implied.get(parent) || (streamIndex > 0 && tails[streamIndex] == 0)) {
          check(cuStreamWaitEvent(stream, getEvent(parent), 0));
        }
      }
      work.accept(stream);
      ancestors.or(implied);
      tails[streamIndex] = nodes.size();
      ancestors.set(tails[streamIndex]);
      nodes.add(node);
      check(cuEventRecord(getEvent(tails[streamIndex]), stream));
    }

    /** The stream whose tail is the latest ancestor, or else the one that has been idle longest. */
    private int selectStream(BitSet ancestors) {
      int latestAncestor = -1;
      int leastRecent = 0;
      for (int streamIndex = 0; streamIndex < STREAM_COUNT; streamIndex++) {
        if (ancestors.get(tails[streamIndex])
            && (latestAncestor < 0 || tails[streamIndex] > tails[latestAncestor])) {
          latestAncestor = streamIndex;
        }
        leastRecent = tails[streamIndex] < tails[leastRecent] ? streamIndex : leastRecent;
      }
      return latestAncestor >= 0 ? latestAncestor : leastRecent;
    }

    @Override
    public void join() {
      for (int streamIndex = 1; streamIndex < STREAM_COUNT; streamIndex++) {
        if (tails[streamIndex] > 0) {
          check(cuStreamWaitEvent(streams.getFirst(), getEvent(tails[streamIndex]), 0));
        }
      }
    }
  }
}
