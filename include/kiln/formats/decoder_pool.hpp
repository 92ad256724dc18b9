#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace kiln::io {

/// Lets a reader with a `tile_size` serve many threads with a library whose decoders serve one each.
/// It has as many decoders as were ever in use at once.
template <class Decoder>
class DecoderPool {
public:
  /// `make` may be called from many threads at once.
  explicit DecoderPool(std::function<std::unique_ptr<Decoder>()> make) : make_(std::move(make)) {}

  /// Adds a decoder that is open already, such as the one that read the header.
  void add(std::unique_ptr<Decoder> decoder) {
    const std::scoped_lock lock{mutex_};
    idle_.push_back(std::move(decoder));
  }

  /// Calls `work` with a decoder that nobody else is using. If `work` throws, that decoder is not used again.
  template <class Work>
  void use(const Work& work) {
    std::unique_ptr<Decoder> decoder = take_idle();
    if (!decoder) decoder = make_();
    work(*decoder);
    add(std::move(decoder));
  }

private:
  std::unique_ptr<Decoder> take_idle() {
    const std::scoped_lock lock{mutex_};
    if (idle_.empty()) return nullptr;
    std::unique_ptr<Decoder> last = std::move(idle_.back());
    idle_.pop_back();
    return last;
  }

  std::function<std::unique_ptr<Decoder>()> make_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Decoder>> idle_;
};

}  // namespace kiln::io
