#include "formats/deflater.hpp"
#include "formats/volume/flushed_pieces.hpp"
#include "formats/volume/gzip_source.hpp"
#include "tests/ops/io/files.hpp"

#include <zlib.h>

namespace kiln::test {
namespace {

constexpr std::size_t gzip_header_bytes = 10, flushed_bytes = 3000;

/// Bytes that repeat from piece to piece, so that a compressor refers back wherever it may.
std::vector<std::byte> repeating_bytes(std::size_t pieces) {
  std::vector<std::byte> bytes(pieces * flushed_bytes);
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::byte>(i % 997 * (i % 997) / 5 + i / 9000);
  return bytes;
}

/// A gzip member by zlib, which flushes in these ways after equal parts of the bytes.
std::vector<std::byte> flushed_by_zlib(std::vector<std::byte> plain, const std::vector<int>& flushes, int level = 6) {
  constexpr int gzip_window = 16 + MAX_WBITS;
  z_stream stream{};
  REQUIRE(deflateInit2(&stream, level, Z_DEFLATED, gzip_window, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK);
  std::vector<std::byte> packed(2 * plain.size());
  stream.next_in = reinterpret_cast<Bytef*>(plain.data());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  for (const int flush : flushes) {
    stream.avail_in = plain.size() / flushes.size();
    deflate(&stream, flush);
  }
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::vector<std::byte> inflated_by_kiln(const std::vector<std::byte>& packed) {
  const auto source = io::open_gzip(memory_source(packed));
  std::vector<std::byte> plain;
  for (std::array<std::byte, 1700> part{};;) {
    const std::size_t count = source->read_some(plain.size(), part);
    if (count == 0) return plain;
    plain.insert(plain.end(), part.begin(), part.begin() + static_cast<std::ptrdiff_t>(count));
  }
}

}  // namespace

TEST_CASE("zlib inflates the joined pieces of a Deflater, however short, flat or noisy", "[io][gzip]") {
  const Bytes noise = samples<std::uint8_t>(noise_image({.width = 400, .height = 400}, encoded(3)));
  Bytes plain;
  std::vector<std::byte> packed;
  io::Deflater deflater;
  for (const Bytes& piece : {Bytes{7}, Bytes{7, 7}, Bytes(100000, 7), noise, Bytes{1, 2, 3, 4, 5}, Bytes(70000, 0)}) {
    deflater.append_piece(std::as_bytes(std::span{piece}), packed);
    plain.insert(plain.end(), piece.begin(), piece.end());
  }
  std::ranges::copy(io::Deflater::last_block, std::back_inserter(packed));

  Bytes read(plain.size());
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(packed.data()),
                  .avail_in = static_cast<uInt>(packed.size()),
                  .next_out = read.data(),
                  .avail_out = static_cast<uInt>(read.size())};
  REQUIRE(inflateInit2(&stream, -MAX_WBITS) == Z_OK);
  CHECK(inflate(&stream, Z_FINISH) == Z_STREAM_END);
  inflateEnd(&stream);
  CHECK((read == plain));
}

TEST_CASE("gzip is inflated in pieces up to the first that refers back, and then in order", "[io][gzip]") {
  // The piece after the one sync flush refers to the piece before it.
  const std::size_t independent = GENERATE(1, 2, 13, 19);
  CAPTURE(independent);
  std::vector<int> flushes(20, Z_FULL_FLUSH);
  flushes[independent - 1] = Z_SYNC_FLUSH;
  flushes.back() = Z_FINISH;
  const std::vector<std::byte> plain = repeating_bytes(flushes.size()), packed = flushed_by_zlib(plain, flushes);
  CHECK((inflated_by_kiln(packed) == plain));

  const auto source = memory_source(packed);
  std::vector<std::byte> in_pieces(plain.size());
  CHECK(io::FlushedPieces{*source, gzip_header_bytes}.read(in_pieces) == independent * flushed_bytes);
}

TEST_CASE("stored bytes that look like a flush, and a second gzip member, are read as they are", "[io][gzip]") {
  std::vector<std::byte> plain = repeating_bytes(4);
  std::ranges::copy(std::array{std::byte{0}, std::byte{0}, std::byte{0xff}, std::byte{0xff}},
                    &plain[flushed_bytes + 50]);
  const std::vector flushes{Z_FULL_FLUSH, Z_FULL_FLUSH, Z_FULL_FLUSH, Z_FINISH};
  std::vector<std::byte> packed = flushed_by_zlib(plain, flushes, GENERATE(0, 6)), twice = plain;
  std::ranges::copy(flushed_by_zlib(plain, flushes), std::back_inserter(packed));
  std::ranges::copy(plain, std::back_inserter(twice));
  CHECK((inflated_by_kiln(packed) == twice));
}

TEST_CASE("damage in a piece of a gzip file is noticed", "[io][gzip]") {
  std::vector<std::byte> packed = flushed_by_zlib(repeating_bytes(3), {Z_FULL_FLUSH, Z_FULL_FLUSH, Z_FINISH}, 0);
  SECTION("a changed byte") {
    packed[100] ^= std::byte{1};
    CHECK_THROWS_WITH(inflated_by_kiln(packed), Mentions("damaged"));
  }
  SECTION("a lost end") {
    packed.resize(packed.size() / 2);
    CHECK_THROWS_WITH(inflated_by_kiln(packed), Mentions("cut short"));
  }
}

}  // namespace kiln::test
