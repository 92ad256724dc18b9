#include "tests/support/catch.hpp"

#include "engine/threads.hpp"
#include "tests/support/testing.hpp"

#include <kiln/formats/chunked_writer.hpp>

#include <atomic>
#include <future>
#include <mutex>
#include <numeric>
#include <set>
#include <thread>

namespace kiln::test {
namespace {

/// Pushes chunks of some bytes each, with their numbers as their levels.
void push_numbered(io::ChunkQueue& queue, std::size_t count, std::size_t bytes = 1) {
  for (std::size_t number = 0; number < count; ++number) {
    io::Chunk chunk = queue.empty_chunk();
    chunk.level = number;
    chunk.plain.resize(bytes);
    queue.push(std::move(chunk));
  }
}

}  // namespace

TEST_CASE("a chunk queue stores in order, and with one thread uses no other", "[io][chunks]") {
  constexpr std::size_t count = 300;
  const std::size_t threads = GENERATE(1, 2, 5);
  std::mutex mutex;
  std::set<std::thread::id> encoding_threads;
  std::vector<std::size_t> stored;
  Threads{static_cast<int>(threads)}.run([&] {
    io::ChunkQueue queue{[&](io::Chunk& chunk) {
                           // Some chunks let later ones overtake them.
                           if (chunk.level % 7 == 0) std::this_thread::yield();
                           chunk.encoded.resize(chunk.encoded.size() + chunk.level);
                           const std::scoped_lock lock{mutex};
                           encoding_threads.insert(std::this_thread::get_id());
                         },
                         [&](const io::Chunk& chunk) { stored.push_back(chunk.encoded.size()); }};
    push_numbered(queue, count);
    queue.finish();
  });
  std::vector<std::size_t> in_order(count);
  std::iota(in_order.begin(), in_order.end(), 0);
  CHECK(stored == in_order);
  if (threads == 1) CHECK(encoding_threads == std::set{std::this_thread::get_id()});
}

TEST_CASE("a chunk queue encodes on another thread while its owner goes on", "[io][chunks]") {
  std::promise<std::thread::id> encoder;
  Threads{2}.run([&] {
    io::ChunkQueue queue{[&](const io::Chunk& chunk) {
                           if (chunk.level == 1) encoder.set_value(std::this_thread::get_id());
                         },
                         [](const io::Chunk& /*chunk*/) {}};
    push_numbered(queue, 2);
    CHECK(encoder.get_future().get() != std::this_thread::get_id());
  });
}

TEST_CASE("a chunk queue holds a few chunks for each thread, and fewer large ones", "[io][chunks]") {
  using Limit = std::pair<std::size_t, std::size_t>;
  const Limit limit = GENERATE(Limit{1, 6}, Limit{4 << 20, 1});
  std::atomic<std::size_t> stored = 0;
  std::size_t most_held = 0;
  Threads{3}.run([&] {
    io::ChunkQueue queue{{}, [&](const io::Chunk& /*chunk*/) { ++stored; }};
    for (std::size_t pushed = 1; pushed <= 12; ++pushed) {
      push_numbered(queue, 1, limit.first);
      most_held = std::max(most_held, pushed - stored);
    }
  });
  CHECK(most_held <= limit.second);
}

TEST_CASE("a chunk queue passes on a failure of either step, and stores nothing after it", "[io][chunks]") {
  const int threads = GENERATE(1, 4);
  const bool fails_to_store = GENERATE(false, true);
  constexpr std::size_t bad_chunk = 20;
  std::size_t stored = 0;
  const auto fail_if = [](bool fails) {
    if (fails) throw Error("the disk is full");
  };
  const auto write_all = [&] {
    io::ChunkQueue queue{[&](const io::Chunk& chunk) { fail_if(!fails_to_store && chunk.level == bad_chunk); },
                         [&](const io::Chunk& chunk) {
                           fail_if(fails_to_store && chunk.level == bad_chunk);
                           ++stored;
                         }};
    push_numbered(queue, bad_chunk + 3);
    queue.finish();
  };
  CHECK_THROWS_WITH(Threads{threads}.run(write_all), "the disk is full");
  CHECK(stored <= bad_chunk);
}

TEST_CASE("a chunked writer cuts each slice into tiles, whatever its bands are", "[io][chunks]") {
  const Format bytes{.colours = 1, .light = Light::data, .type = SampleType::u8};
  const Image image = make_image({-2, 10, 3, 5, 3, 2}, bytes,
                                 [](auto x, auto y, auto z, int) { return x + 2 + 10 * (y - 10) + 100 * (z - 3); });
  std::vector<std::vector<int>> tiles;
  io::ChunkedWriter writer{{image.info()}, {3, 2}, {}, [&](const io::Chunk& chunk) {
                             auto& tile = tiles.emplace_back();
                             for (const std::byte byte : chunk.plain) tile.push_back(std::to_integer<int>(byte));
                           }};
  for (const Region& band : {Region{-2, 10, 3, 5, 1, 1}, {-2, 11, 3, 5, 2, 1}, {-2, 10, 4, 5, 3, 1}})
    writer.write(0, image.pixels().part(band));
  writer.finish();
  CHECK(tiles == std::vector<std::vector<int>>{{0, 1, 2, 10, 11, 12},
                                               {3, 4, 13, 14},
                                               {20, 21, 22},
                                               {23, 24},
                                               {100, 101, 102, 110, 111, 112},
                                               {103, 104, 113, 114},
                                               {120, 121, 122},
                                               {123, 124}});
}

}  // namespace kiln::test
