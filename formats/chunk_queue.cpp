#include <kiln/formats/chunk_queue.hpp>

#include <kiln/engine/cancellation.hpp>
#include <kiln/engine/parallel.hpp>

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <utility>

namespace kiln::io {

/// The owner never waits for a helper to arrive, only for a step that has begun. So the queue makes progress even if
/// every other thread is busy for ever.
class ChunkQueue::State : public std::enable_shared_from_this<State> {
public:
  State(Step encode, Step store) : encode_(std::move(encode)), store_(std::move(store)) {}

  Chunk empty_chunk() {
    const std::scoped_lock lock{mutex_};
    if (spare_chunks_.empty()) return {};
    Chunk chunk = std::move(spare_chunks_.back());
    spare_chunks_.pop_back();
    chunk.plain.clear();
    chunk.encoded.clear();
    return chunk;
  }

  void push(Chunk chunk) {
    const auto threads = static_cast<std::size_t>(thread_count());
    Lock lock{mutex_};
    const std::size_t bytes = chunk.plain.size();
    queued_.push_back({std::move(chunk), bytes});
    queued_bytes_ += bytes;
    // A file of one chunk is not worth waking a thread for.
    if (std::exchange(has_had_chunk_, true) && helpers_ + 1 < threads) call_helper(lock);
    work_until(lock, [&] { return queued_.empty() || has_room(threads); });
  }

  void wait() {
    Lock lock{mutex_};
    work_until(lock, [&] { return queued_.empty(); });
  }

  void free_buffers() {
    const std::scoped_lock lock{mutex_};
    spare_chunks_.clear();
    spare_encoders_.clear();
  }

  void abandon() {
    Lock lock{mutex_};
    is_abandoned_ = true;
    step_ended_.wait(lock, [&] { return running_steps_ == 0; });
    queued_.clear();
    spare_chunks_.clear();
    spare_encoders_.clear();
    encode_ = store_ = nullptr;
  }

private:
  using Lock = std::unique_lock<std::mutex>;

  struct Entry {
    Chunk chunk;
    std::size_t bytes = 0;
    bool is_encoded = false;
  };

  /// One chunk may always stay, however large, so that it is encoded while the next is filled.
  bool has_room(std::size_t threads) const {
    constexpr std::size_t chunks_per_thread = 2, bytes_per_thread = 2 << 20;
    if (threads == 1) return false;
    // Only the threads that are at work here count, and a few that may be on their way. In a batch the others are busy
    // with files of their own, each of which has a queue.
    constexpr std::size_t on_their_way = 3;
    const std::size_t workers = std::min(threads, running_steps_ + on_their_way);
    return queued_.size() == 1 ||
           (queued_.size() <= chunks_per_thread * workers && queued_bytes_ <= bytes_per_thread * workers);
  }

  void call_helper(Lock& lock) {
    ++helpers_;
    lock.unlock();
    run_when_idle([self = shared_from_this()] {
      Lock helper_lock{self->mutex_};
      while (self->take_step(helper_lock)) continue;
      --self->helpers_;
    });
    lock.lock();
  }

  template <class Condition>
  void work_until(Lock& lock, const Condition& is_met) {
    while (!failure_ && !is_met()) {
      if (!take_step(lock)) step_ended_.wait(lock);
      lock.unlock();
      throw_if_cancelled();
      lock.lock();
    }
    if (failure_) std::rethrow_exception(failure_);
  }

  /// Stores or encodes one chunk, and returns false if none is ready for either. Storing comes first, since only one
  /// thread can do that.
  bool take_step(Lock& lock) noexcept {
    if (failure_ || is_abandoned_) return false;
    const bool can_store = !is_storing_ && !queued_.empty() && queued_.front().is_encoded;
    if (!can_store && begun_ == queued_.size()) return false;
    ++running_steps_;
    try {
      can_store ? store_oldest(lock) : encode_next(lock);
    } catch (...) {
      if (!lock) lock.lock();
      if (!failure_) failure_ = std::current_exception();
    }
    --running_steps_;
    step_ended_.notify_all();
    return true;
  }

  void encode_next(Lock& lock) {
    Entry& entry = queued_[begun_++];
    if (encode_) {
      Step encode = spare_encoders_.empty() ? encode_ : std::move(spare_encoders_.back());
      if (!spare_encoders_.empty()) spare_encoders_.pop_back();
      lock.unlock();
      encode(entry.chunk);
      lock.lock();
      spare_encoders_.push_back(std::move(encode));
    }
    entry.is_encoded = true;
  }

  void store_oldest(Lock& lock) {
    Entry& entry = queued_.front();
    is_storing_ = true;
    lock.unlock();
    store_(entry.chunk);
    lock.lock();
    is_storing_ = false;
    queued_bytes_ -= entry.bytes;
    spare_chunks_.push_back(std::move(entry.chunk));
    queued_.pop_front();
    --begun_;
  }

  Step encode_, store_;

  std::mutex mutex_;
  std::condition_variable step_ended_;
  /// The chunks that are not yet stored. The encoding of the first `begun_` of them has begun.
  std::deque<Entry> queued_;
  std::size_t begun_ = 0, queued_bytes_ = 0;
  std::vector<Chunk> spare_chunks_;
  std::vector<Step> spare_encoders_;
  /// The helpers that were called and have not left, whether or not they have arrived.
  std::size_t helpers_ = 0;
  std::size_t running_steps_ = 0;
  bool has_had_chunk_ = false, is_storing_ = false, is_abandoned_ = false;
  std::exception_ptr failure_;
};

ChunkQueue::ChunkQueue(Step encode, Step store)
    : state_(std::make_shared<State>(std::move(encode), std::move(store))) {}

ChunkQueue::~ChunkQueue() { state_->abandon(); }

Chunk ChunkQueue::empty_chunk() { return state_->empty_chunk(); }

void ChunkQueue::push(Chunk chunk) { state_->push(std::move(chunk)); }

void ChunkQueue::wait() { state_->wait(); }

void ChunkQueue::finish() {
  state_->wait();
  state_->free_buffers();
}

}  // namespace kiln::io
