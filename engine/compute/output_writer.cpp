#include "engine/compute/output_writer.hpp"

#include <algorithm>
#include <cstring>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

namespace kiln {
namespace {

constexpr std::size_t line_bytes = 64;

#if defined(__x86_64__)
constexpr bool can_bypass_caches = true;

void store_line(const std::byte* from, std::byte* to) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < line_bytes; i += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + i), _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i)));
  }
}

void finish_stores() { _mm_sfence(); }
#else
constexpr bool can_bypass_caches = false;
void store_line(const std::byte* from, std::byte* to) { std::memcpy(to, from, line_bytes); }
void finish_stores() {}
#endif

}  // namespace

OutputWriter::OutputWriter(const Pixels& image, Scratch& scratch) : pixel_bytes_(image.format.pixel_bytes()) {
  constexpr std::size_t most_cached_bytes = 32 << 20;
  if (can_bypass_caches && image.region.pixels() * pixel_bytes_ > most_cached_bytes) {
    staged_ = scratch.bytes(Interpreter::run_length * pixel_bytes_);
  }
}

OutputWriter::~OutputWriter() {
  if (staged_ != nullptr) finish_stores();
}

void OutputWriter::convert(Converter& converter, const std::byte* from, std::byte* to, std::size_t pixels) const {
  if (staged_ == nullptr) return converter(from, to, pixels);
  if (converter.conversion().is_copy()) return send(from, to, pixels);
  const std::size_t from_bytes = converter.conversion().from().pixel_bytes();
  for (std::size_t x = 0; x < pixels; x += Interpreter::run_length) {
    const std::size_t count = std::min(Interpreter::run_length, pixels - x);
    write(to + x * pixel_bytes_, count, [&](std::byte* run) { converter(from + x * from_bytes, run, count); });
  }
}

void OutputWriter::send(const std::byte* from, std::byte* to, std::size_t pixels) const {
  const std::size_t bytes = pixels * pixel_bytes_;
  std::size_t done = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % line_bytes);
  std::memcpy(to, from, done);
  for (; done + line_bytes <= bytes; done += line_bytes) store_line(from + done, to + done);
  std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace kiln
