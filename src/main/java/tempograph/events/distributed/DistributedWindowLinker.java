package tempograph.events.distributed;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tempograph.compute.pool.Shards;
import tempograph.events.data.WindowLinker;
import tempograph.events.data.WindowLinker.Neighbors;
import tempograph.events.data.WindowLinker.RunSummary;
import tempograph.events.data.WindowedLog.Occupied;
import tempograph.events.distributed.DistributedWindowPartitioner.Shard;

/**
 * Links sharded windows exactly as {@link WindowLinker} does. Each block of windows sends its
 * summary to its group's shard, which returns the block's neighbours.
 */
record DistributedWindowLinker(DistributedWindowPartitioner partitioner) {
  /** Run {@code run} of shard {@code shard}. */
  private record Request(int shard, int run, RunSummary summary) {}

  private record Response(int run, Neighbors neighbors) {}

  /** A shard is addressed to itself, since an exchange cannot be joined with its source. */
  private record Message<T>(@Nullable Shard shard, List<T> items) {}

  Shards<Shard> linkWindows(Shards<Shard> shards) {
    int shardCount = partitioner.shardCount();
    return shards
        .exchange(shardCount, this::createRequests)
        .exchange(shardCount, this::createResponses)
        .map(this::linkShard);
  }

  private Map<Integer, Message<Request>> createRequests(Shard shard) {
    var messages = new HashMap<Integer, Message<Request>>();
    addShard(messages, shard);
    List<List<Occupied>> runs = splitRuns(shard);
    for (int run = 0; run < runs.size(); run++) {
      RunSummary summary = createLinker().summarizeRun(runs.get(run));
      int target = Math.floorMod(summary.groupHash(), partitioner.shardCount());
      addItem(messages, target, new Request(shard.index(), run, summary));
    }
    return messages;
  }

  private Map<Integer, Message<Response>> createResponses(List<Message<Request>> received) {
    var messages = new HashMap<Integer, Message<Response>>();
    addShard(messages, findShard(received));
    Map<Long, List<Request>> byGroup =
        received.stream()
            .flatMap(message -> message.items.stream())
            .sorted(Comparator.comparingLong(request -> request.summary.firstIndex()))
            .collect(Collectors.groupingBy(request -> request.summary.groupHash()));
    for (List<Request> requests : byGroup.values()) {
      List<Neighbors> neighbors =
          createLinker().findNeighbors(requests.stream().map(Request::summary).toList());
      for (int index = 0; index < requests.size(); index++) {
        Request request = requests.get(index);
        addItem(messages, request.shard, new Response(request.run, neighbors.get(index)));
      }
    }
    return messages;
  }

  private Shard linkShard(List<Message<Response>> received) {
    Shard shard = findShard(received);
    List<List<Occupied>> runs = splitRuns(shard);
    List<Occupied> linked =
        received.stream()
            .flatMap(message -> message.items.stream())
            .sorted(Comparator.comparingInt(Response::run))
            .flatMap(response ->
                createLinker().linkRun(runs.get(response.run), response.neighbors).stream())
            .toList();
    return new Shard(shard.index(), linked, shard.ranges(), null);
  }

  private List<List<Occupied>> splitRuns(Shard shard) {
    return WindowLinker.splitRuns(shard.occupied(), partitioner::getBlockIndex);
  }

  private WindowLinker createLinker() {
    return new WindowLinker(partitioner.config(), partitioner.earliest(), partitioner.latest());
  }

  private static <T> void addShard(Map<Integer, Message<T>> messages, Shard shard) {
    if (shard.index() >= 0) {
      messages.put(shard.index(), new Message<>(shard, new ArrayList<>()));
    }
  }

  private static <T> void addItem(Map<Integer, Message<T>> messages, int target, T item) {
    messages.computeIfAbsent(target, _ -> new Message<>(null, new ArrayList<>())).items.add(item);
  }

  private static <T> Shard findShard(List<Message<T>> received) {
    return received.stream()
        .map(Message::shard)
        .filter(Objects::nonNull)
        .findAny()
        .orElse(Shard.EMPTY);
  }
}
