#include "formats/jpeg/restarts.hpp"

#include <kiln/engine/cancellation.hpp>
#include <kiln/formats/bytes.hpp>

#include <algorithm>
#include <array>
#include <numeric>

namespace kiln::io {
namespace {

/// The minimum coded units of a picture that has one scan: how many make a row, and how many pixels high they are.
struct CodedUnits {
  std::int64_t across, height;
};

CodedUnits units_of(const JpegDecoder& jpeg) {
  const bool is_interleaved = jpeg.num_components > 1;
  const std::int64_t width = std::int64_t{DCTSIZE} * (is_interleaved ? jpeg.max_h_samp_factor : 1);
  return {(jpeg.image_width + width - 1) / width,
          std::int64_t{DCTSIZE} * (is_interleaved ? jpeg.max_v_samp_factor : 1)};
}

/// Some bytes in memory, followed by those of a file from an offset on.
class PrefixedSource final : public ByteSource {
public:
  PrefixedSource(std::vector<std::byte> prefix, std::shared_ptr<ByteSource> rest)
      : prefix_(memory_source(std::move(prefix))), rest_(std::move(rest)) {}

  std::uint64_t size() const override { return prefix_->size() + rest_->size(); }

  std::size_t read_some(std::uint64_t offset, std::span<std::byte> bytes) override {
    const std::size_t count = prefix_->read_some(offset, bytes);
    return count == bytes.size() ? count
                                 : count + rest_->read_some(offset + count - prefix_->size(), bytes.subspan(count));
  }

private:
  std::shared_ptr<ByteSource> prefix_, rest_;
};

}  // namespace

std::optional<std::int64_t> JpegEntries::spacing_in(JpegDecoder& jpeg) {
  if (jpeg.restart_interval == 0 || jpeg.arith_code != 0 || jpeg_has_multiple_scans(&jpeg) != 0) return std::nullopt;
  const CodedUnits units = units_of(jpeg);
  return std::lcm<std::int64_t>(jpeg.restart_interval, units.across) / units.across * units.height;
}

std::optional<JpegEntries> JpegEntries::find(std::shared_ptr<ByteSource> file, std::uint64_t start, JpegDecoder& jpeg) {
  const CodedUnits units = units_of(jpeg);
  JpegEntries entries;
  entries.file_ = std::move(file);
  entries.height_ = jpeg.image_height;
  entries.rows_apart_ = spacing_in(jpeg).value();
  entries.intervals_apart_ = entries.rows_apart_ / units.height * units.across / jpeg.restart_interval;
  const std::int64_t count = (entries.height_ + entries.rows_apart_ - 1) / entries.rows_apart_;
  if (entries.copy_header(start, jpeg.position()) && entries.find_offsets(jpeg.position(), count)) return entries;
  return std::nullopt;
}

JpegEntries::Rest JpegEntries::rest_from(std::int64_t entry) const {
  std::vector<std::byte> header = header_;
  const std::int64_t height = height_ - entry * rows_apart_;
  header[height_field_] = static_cast<std::byte>(height >> 8);
  header[height_field_ + 1] = static_cast<std::byte>(height);
  return {std::make_shared<PrefixedSource>(std::move(header), part_of(file_, offsets_.at(entry))),
          static_cast<int>(entry * intervals_apart_ % jpeg_restart_markers)};
}

bool JpegEntries::copy_header(std::uint64_t start, std::uint64_t end) {
  // The frames are the sequential ones with Huffman codes. JFIF's and Adobe's markers tell the colour model.
  constexpr int baseline_frame = 0xc0, extended_frame = 0xc1, adobe_marker = JPEG_APP0 + 14;
  constexpr std::size_t marker_bytes = 2, height_in_frame = 5;
  const auto copy = [&](std::uint64_t offset, std::size_t size) {
    header_.resize(header_.size() + size);
    file_->read(offset, std::span{header_}.last(size));
  };
  copy(start, marker_bytes);
  for (std::uint64_t offset = start + marker_bytes; offset < end;) {
    std::array<std::uint8_t, 4> fields{};
    if (end - offset < fields.size()) return false;
    file_->read(offset, std::as_writable_bytes(std::span{fields}));
    const int kind = fields[1];
    const std::size_t size = marker_bytes + (fields[2] << 8 | fields[3]);
    const bool has_length =
        kind >= baseline_frame && kind != jpeg_marker_prefix && (kind < JPEG_RST0 || kind > JPEG_EOI);
    if (fields[0] != jpeg_marker_prefix || !has_length || size < fields.size() || size > end - offset) return false;
    if (kind == baseline_frame || kind == extended_frame) height_field_ = header_.size() + height_in_frame;
    if (kind <= JPEG_APP0 || kind == adobe_marker) copy(offset, size);
    offset += size;
  }
  return height_field_ > 0;
}

bool JpegEntries::find_offsets(std::uint64_t first_code, std::int64_t entries) {
  offsets_ = {first_code};
  std::vector<std::byte> buffer(std::size_t{1} << 16);
  std::int64_t markers = 0;
  for (std::uint64_t offset = first_code; std::ssize(offsets_) < entries;) {
    throw_if_cancelled();
    const std::string_view codes = text_of(std::span{buffer}.first(file_->read_some(offset, buffer)));
    if (codes.size() < 2) return false;
    // The last byte is read again with the next ones, in case it starts a marker.
    const std::size_t last = codes.size() - 1;
    const auto next_prefix = [&](std::size_t from) { return codes.find(static_cast<char>(jpeg_marker_prefix), from); };
    for (auto at = next_prefix(0); at < last && std::ssize(offsets_) < entries; at = next_prefix(at + 1)) {
      const auto kind = static_cast<std::uint8_t>(codes[at + 1]);
      if (kind == 0 || kind == jpeg_marker_prefix) continue;
      if (kind != JPEG_RST0 + markers % jpeg_restart_markers) return false;
      if (++markers % intervals_apart_ == 0) offsets_.push_back(offset + at + 2);
    }
    offset += last;
  }
  return true;
}

}  // namespace kiln::io
