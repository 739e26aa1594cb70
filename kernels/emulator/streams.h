// Streams as queues that run only when something waits for them, so that a missing wait changes the result.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "emulator.h"

namespace emulator {

enum Result {
  SUCCESS = 0,
  INVALID_VALUE = 1,
  OUT_OF_MEMORY = 2,
  INVALID_DEVICE = 101,
  INVALID_CONTEXT = 201,
  INVALID_HANDLE = 400,
  NOT_FOUND = 500,
  CONTEXT_IS_DESTROYED = 709,
  LAUNCH_FAILED = 719,
  COOPERATIVE_LAUNCH_TOO_LARGE = 720,
  CAPTURE_UNSUPPORTED = 900,
  CAPTURE_INVALIDATED = 901,
  CAPTURE_UNJOINED = 904,
  CAPTURE_ISOLATION = 905,
};

struct DriverError {
  Result result;
  std::string message;
};

inline void require(bool condition, Result result, const char* message) {
  if (!condition) throw DriverError{result, message};
}

struct Context {
  int device;
  int retainCount = 0;
};

using Work = std::function<void()>;

struct Graph {
  struct Node {
    Work work;
    std::set<int> dependencies;
  };
  std::vector<Node> nodes;
  bool invalidated = false;
  int device = 0;

  // The nodes that lead to `ends`, each after those that it depends on. Later nodes go first
  // wherever they may, so that a missing dependency changes the result.
  std::vector<int> sortTopologically(const std::set<int>& ends) const {
    std::vector<int> order;
    std::vector<bool> visited(nodes.size());
    std::function<void(const std::set<int>&)> visit = [&](const std::set<int>& roots) {
      for (auto node = roots.rbegin(); node != roots.rend(); ++node) {
        if (visited[*node]) continue;
        visited[*node] = true;
        visit(nodes[*node].dependencies);
        order.push_back(*node);
      }
    };
    visit(ends);
    return order;
  }
};

struct Stream;

inline std::recursive_mutex driverLock;
inline std::set<Stream*> streams;
inline long graphLaunches, graphDepth, errorCount;
inline thread_local Context* currentContext;
inline thread_local Graph* threadCapture;
inline thread_local std::string lastErrorMessage;

inline int getCurrentDevice() {
  require(currentContext, INVALID_CONTEXT, "no context is current on this thread");
  require(currentContext->retainCount > 0, CONTEXT_IS_DESTROYED, "the current context was released");
  return currentContext->device;
}

// For calls that wait or allocate, which invalidate a capture.
inline void requireNoCapture() {
  if (threadCapture) threadCapture->invalidated = true;
  require(!threadCapture, CAPTURE_UNSUPPORTED, "not permitted while a stream is capturing");
}

struct Stream {
  int device = getCurrentDevice();
  std::deque<Work> queue;
  long submitted = 0, done = 0;
  Graph* capture = nullptr;
  std::set<int> tails;  // the captured nodes that the next one follows

  void submit(Work work) {
    require(getCurrentDevice() == device, INVALID_CONTEXT, "the stream is of another context");
    if (capture) {
      require(!capture->invalidated, CAPTURE_INVALIDATED, "the capture has failed");
      capture->nodes.push_back({std::move(work), tails});
      tails = {static_cast<int>(capture->nodes.size()) - 1};
    } else {
      requireNoCapture();  // legal on a device, but the graph would lack this work
      queue.push_back(std::move(work));
      submitted++;
    }
  }

  // After a fault, a real context is lost. Here only the queue is, so that other tests can run.
  void runUntil(long count) {
    while (done < count) {
      Work work = std::move(queue.front());
      queue.pop_front();
      done++;
      try {
        work();
      } catch (const DriverError&) {
        queue.clear();
        done = submitted;
        throw;
      }
    }
  }
};

struct Event {
  int device = getCurrentDevice();
  Stream* stream = nullptr;
  long count = 0;
  Graph* capture = nullptr;
  std::set<int> tails;
  std::optional<std::chrono::steady_clock::time_point> time;
};

// The body of every driver function.
template <class Body>
int call(Body body) {
  std::lock_guard guard(driverLock);
  try {
    body();
    return SUCCESS;
  } catch (const DriverError& error) {
    errorCount++;
    lastErrorMessage = error.message;
    return error.result;
  }
}

}  // namespace emulator
