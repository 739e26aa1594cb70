// The driver's functions for streams, events and graphs, with the rules of capture.
#include "streams.h"

#include <algorithm>
#include <utility>

using namespace emulator;

namespace {

void recordTime(Event* event, Stream* stream) {
  event->time.reset();
  stream->submit([event] { event->time = std::chrono::steady_clock::now(); });
}

long computeDepth(const Graph& graph) {
  std::vector<long> depths;
  for (const Graph::Node& node : graph.nodes) {
    long depth = 0;
    for (int before : node.dependencies) depth = std::max(depth, depths[before]);
    depths.push_back(depth + 1);
  }
  return depths.empty() ? 0 : *std::max_element(depths.begin(), depths.end());
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int cuStreamCreate(Stream** stream, unsigned) { return call([&] { streams.insert(*stream = new Stream); }); }

int cuStreamSynchronize(Stream* stream) {
  return call([&] {
    requireNoCapture();
    stream->runUntil(stream->submitted);
  });
}

int cuStreamDestroy_v2(Stream* stream) {
  return call([&] {
    requireNoCapture();
    stream->runUntil(stream->submitted);
    streams.erase(stream);
    delete stream;
  });
}

int cuEventCreate(Event** event, unsigned) { return call([&] { *event = new Event; }); }
int cuEventDestroy_v2(Event* event) { return call([&] { delete event; }); }

int cuEventRecord(Event* event, Stream* stream) {
  return call([&] {
    require(event->device == stream->device, INVALID_HANDLE, "the event is of another context");
    *event = {event->device, stream, stream->submitted, stream->capture, stream->tails, {}};
  });
}

// Only for an event that is a node of a graph.
int cuEventRecordWithFlags(Event* event, Stream* stream, unsigned flags) {
  return call([&] {
    require(flags == 1 && stream->capture, INVALID_VALUE, "an external event needs a capture");
    recordTime(event, stream);
  });
}

int cuEventSynchronize(Event* event) {
  return call([&] {
    requireNoCapture();
    require(!event->capture, CAPTURE_UNSUPPORTED, "the event was recorded in a capture");
    if (event->stream) event->stream->runUntil(event->count);
  });
}

int cuStreamWaitEvent(Stream* stream, Event* event, unsigned) {
  return call([&] {
    if (!event->stream) return;
    require(event->capture == threadCapture, CAPTURE_ISOLATION, "a wait crosses the edge of a capture");
    if (event->capture) {
      stream->capture = event->capture;
      stream->tails.insert(event->tails.begin(), event->tails.end());
    } else {
      stream->submit([other = event->stream, count = event->count] { other->runUntil(count); });
    }
  });
}

int cuEventElapsedTime(float* milliseconds, Event* start, Event* end) {
  return call([&] {
    require(start->time && end->time, INVALID_VALUE, "an event has not happened");
    *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
  });
}

int cuStreamBeginCapture_v2(Stream* stream, int) {
  return call([&] {
    requireNoCapture();
    threadCapture = stream->capture = new Graph;
    threadCapture->device = stream->device;
  });
}

int cuStreamEndCapture(Stream* origin, Graph** graph) {
  return call([&] {
    require(origin->capture && origin->capture == threadCapture, INVALID_VALUE, "this thread is not capturing");
    std::unique_ptr<Graph> captured(std::exchange(threadCapture, nullptr));
    std::vector<int> order = captured->sortTopologically(origin->tails);
    for (Stream* stream : streams) {
      if (stream->capture != captured.get()) continue;
      stream->capture = nullptr;
      stream->tails.clear();
    }
    *graph = nullptr;
    require(!captured->invalidated, CAPTURE_INVALIDATED, "the capture has failed");
    require(order.size() == captured->nodes.size(), CAPTURE_UNJOINED, "a branch was not joined");
    *graph = captured.release();
  });
}

int cuGraphInstantiateWithFlags(Graph** executable, Graph* graph, unsigned long) {
  return call([&] { *executable = new Graph(*graph); });
}

int cuGraphLaunch(Graph* graph, Stream* stream) {
  return call([&] {
    require(graph->device == stream->device, INVALID_VALUE, "the graph is of another context");
    graphLaunches++;
    graphDepth = computeDepth(*graph);
    std::set<int> all;
    for (size_t node = 0; node < graph->nodes.size(); node++) all.insert(node);
    for (int node : graph->sortTopologically(all)) stream->submit(graph->nodes[node].work);
  });
}

int cuGraphDestroy(Graph* graph) { return call([&] { delete graph; }); }
int cuGraphExecDestroy(Graph* graph) { return cuGraphDestroy(graph); }
}
#pragma GCC visibility pop
