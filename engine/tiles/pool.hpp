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

  /// A buffer of at least this size, which comes back when its last owner lets go. It may outlive the pool.
  std::shared_ptr<void> take(std::size_t bytes);

  /// Idle buffers are freed as far as it takes to keep all buffers, idle or not, within this.
  void set_limit(std::size_t bytes);
  /// The same, unless the limit is higher already.
  void raise_limit(std::size_t bytes);

  /// The most that was in use at one time since the last call.
  std::size_t take_peak();

private:
  struct Shelf;
  std::shared_ptr<Shelf> shelf_;
  Allocate allocate_;
};

}  // namespace kiln
