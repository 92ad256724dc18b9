#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace kiln {

/// Uninitialised host memory, aligned to 64 bytes. Throws std::bad_alloc.
std::shared_ptr<void> allocate_host(std::size_t bytes);

/// Whether KILN_POISON is set: every buffer is then handed out full of `poison_byte`, which makes floats NaN, so that a
/// pixel that an op forgot to write shows.
bool poisons_buffers();
inline constexpr unsigned char poison_byte = 0xff;

/// Keeps buffers, on the host or on a device, for reuse. It may be used from many threads.
class Pool {
public:
  using Allocate = std::function<std::shared_ptr<void>(std::size_t bytes)>;

  explicit Pool(Allocate allocate);
  ~Pool();
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  /// A buffer of at least this size, which returns to the pool when its last owner is destroyed. It may outlive the
  /// pool.
  std::shared_ptr<void> take(std::size_t bytes);

  /// Limits the total size of all buffers, idle or in use. Idle ones are freed to stay within it.
  void set_limit(std::size_t bytes);
  /// The same, unless the limit is higher already.
  void raise_limit(std::size_t bytes);

  /// A buffer that is used again may be slightly larger than was asked for. This limits the sum of that surplus over
  /// all buffers in use.
  void limit_surplus(std::size_t bytes);

  /// The most that was in use at one time since the last call.
  std::size_t take_peak();

private:
  struct State;
  std::shared_ptr<State> state_;
  Allocate allocate_;
};

}  // namespace kiln
