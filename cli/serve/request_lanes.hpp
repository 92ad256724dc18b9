#pragma once

#include <kiln/engine/error.hpp>

#include <condition_variable>
#include <cstdint>
#include <list>
#include <mutex>
#include <string>

namespace kiln::cli::serve {

/// A request's place among those of one page for one purpose. Requests may overtake each other, so they are numbered.
struct Ticket {
  std::string lane;
  std::int64_t number = 0;
};

/// Tells work that a later request in its lane has made it stale.
class RequestLanes {
  struct Entry {
    Ticket ticket;
    bool stale = false;
  };

public:
  /// Lasts as long as the work for one request.
  class Turn {
  public:
    Turn(RequestLanes& lanes, Ticket ticket) : lanes_(lanes) {
      const std::scoped_lock lock{lanes.mutex_};
      if (lanes.closed_) throw Cancelled{};
      Entry own{std::move(ticket)};
      for (Entry& other : lanes.working_) {
        if (other.ticket.lane == own.ticket.lane) (other.ticket.number <= own.ticket.number ? other : own).stale = true;
      }
      entry_ = lanes.working_.insert(lanes.working_.end(), std::move(own));
    }

    ~Turn() {
      const std::scoped_lock lock{lanes_.mutex_};
      lanes_.working_.erase(entry_);
      lanes_.ended_.notify_all();
    }

    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

    bool is_wanted() const {
      const std::scoped_lock lock{lanes_.mutex_};
      return !entry_->stale && !lanes_.closed_;
    }

  private:
    RequestLanes& lanes_;
    std::list<Entry>::iterator entry_;
  };

  /// No work is wanted any more. Returns when the last turn has ended.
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
