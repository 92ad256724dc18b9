#pragma once

#include <atomic>
#include <cstdint>

namespace kiln {

/// Counts the renders that an engine is running. It may be used from many threads.
class ActiveRenders {
public:
  /// Counts one render for as long as it lives.
  class Entry {
  public:
    explicit Entry(ActiveRenders& all) : all_(all), side_by_side_(++all.running_), number_(++all.begun_) {}
    ~Entry() { --all_.running_; }
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;

    /// How many were running when it began, counting itself.
    int side_by_side() const { return side_by_side_; }
    /// Whether no other render has run at any time since it began.
    bool has_been_alone() const { return side_by_side_ == 1 && all_.begun_ == number_; }

  private:
    ActiveRenders& all_;
    int side_by_side_;
    std::uint64_t number_;
  };

  /// Leaves a render out of the count for as long as it lives, because the render only waits.
  class Pause {
  public:
    explicit Pause(ActiveRenders& all) : all_(all) { --all.running_; }
    ~Pause() { ++all_.running_; }
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;

  private:
    ActiveRenders& all_;
  };

private:
  std::atomic<int> running_ = 0;
  std::atomic<std::uint64_t> begun_ = 0;
};

}  // namespace kiln
