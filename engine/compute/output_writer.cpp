#include "engine/compute/output_writer.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <cstring>

namespace kiln {
namespace {

#if defined(__x86_64__)
constexpr bool can_bypass_caches = true;
#else
constexpr bool can_bypass_caches = false;
#endif

/// The staging buffer is sent once it holds this much.
constexpr std::size_t enough_staged_bytes = 4096;

}  // namespace

OutputWriter::OutputWriter(const Pixels& image, Simd simd, Scratch& scratch)
    : image_(image), pixel_bytes_(image.format.pixel_bytes()), loops_(sample_loops(simd)) {
  constexpr std::size_t most_cached_bytes = 32 << 20;
  if (can_bypass_caches && image.region.pixels() * pixel_bytes_ > most_cached_bytes) {
    staging_ = scratch.bytes(enough_staged_bytes + Interpreter::run_length * pixel_bytes_);
  }
}

OutputWriter::~OutputWriter() {
  if (!bypasses_caches()) return;
  flush();
  hwy::FlushStream();
}

std::byte* OutputWriter::place_for(const Region& run) {
  std::byte* to = image_.at(run.x, run.y, run.z);
  if (!bypasses_caches()) return to;
  if (staged_.size() >= enough_staged_bytes || staged_.data() + staged_.size() != to) flush();
  const std::size_t before = staged_.size();
  staged_ = {to - before, before + run.width * pixel_bytes_};
  return staging_ + before;
}

void OutputWriter::convert(Converter& converter, const std::byte* from, const Region& row) {
  constexpr auto run_length = static_cast<std::int64_t>(Interpreter::run_length);
  std::byte* to = image_.at(row.x, row.y, row.z);
  if (from == to && converter.conversion().is_copy()) return;
  if (!bypasses_caches()) return converter(from, to, row.width);
  if (converter.conversion().is_copy()) return send(from, to, row.width * pixel_bytes_);
  const std::size_t from_bytes = converter.conversion().from().pixel_bytes();
  for (std::int64_t done = 0; done < row.width; done += run_length) {
    const Region run{row.x + done, row.y, row.z, std::min(run_length, row.width - done), 1, 1};
    converter(from + done * from_bytes, place_for(run), run.width);
  }
}

void OutputWriter::copy(const std::byte* from, const Region& row) {
  std::byte* to = image_.at(row.x, row.y, row.z);
  if (bypasses_caches()) return send(from, to, row.width * pixel_bytes_);
  std::memcpy(to, from, row.width * pixel_bytes_);
}

void OutputWriter::flush() {
  if (!staged_.empty()) send(staging_, staged_.data(), staged_.size());
  staged_ = {};
}

void OutputWriter::send(const std::byte* from, std::byte* to, std::size_t bytes) const {
  const std::size_t head = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % cache_line_bytes);
  const std::size_t lines = (bytes - head) / cache_line_bytes, done = head + lines * cache_line_bytes;
  std::memcpy(to, from, head);
  loops_.stream_lines(from + head, to + head, lines);
  std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace kiln
