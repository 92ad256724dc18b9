#pragma once

#include <kiln/engine/error.hpp>

#include <condition_variable>
#include <cstdint>
#include <list>
#include <mutex>
#include <string>

namespace kiln::cli::serve {

/// Identifies a request. A series is the requests that one page sends for one purpose. They may overtake each other, so
/// they are numbered.
struct RequestId {
  std::string series;
  std::int64_t number = 0;
};

/// The requests that are being worked on. A request becomes stale when a later one of its series arrives.
class ActiveRequests {
  struct Entry {
    RequestId id;
    bool stale = false;
  };

public:
  /// Lists a request as active for as long as it lives.
  class Scope {
  public:
    Scope(ActiveRequests& requests, RequestId id) : requests_(requests) {
      const std::scoped_lock lock{requests.mutex_};
      if (requests.closed_) throw Cancelled{};
      Entry own{std::move(id)};
      for (Entry& other : requests.working_) {
        if (other.id.series == own.id.series) (other.id.number <= own.id.number ? other : own).stale = true;
      }
      entry_ = requests.working_.insert(requests.working_.end(), std::move(own));
    }

    ~Scope() {
      const std::scoped_lock lock{requests_.mutex_};
      requests_.working_.erase(entry_);
      requests_.ended_.notify_all();
    }

    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

    bool is_wanted() const {
      const std::scoped_lock lock{requests_.mutex_};
      return !entry_->stale && !requests_.closed_;
    }

  private:
    ActiveRequests& requests_;
    std::list<Entry>::iterator entry_;
  };

  /// Cancels all requests, refuses new ones, and returns when the last has ended.
  void close() {
    std::unique_lock lock{mutex_};
    closed_ = true;
    ended_.wait(lock, [this] { return working_.empty(); });
  }

private:
  std::mutex mutex_;
  std::condition_variable ended_;
  std::list<Entry> working_;
  bool closed_ = false;
};

}  // namespace kiln::cli::serve
