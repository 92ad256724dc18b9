#include "formats/jpeg/codes.hpp"

#include "formats/jpeg/damage.hpp"
#include "formats/jpeg/jpeg.hpp"

#include <kiln/formats/bytes.hpp>

#include <algorithm>

namespace kiln::io {

const std::uint8_t* JpegCodes::peek(std::size_t bytes) {
  if (bytes_.size() < position_ / 8 + bytes && !has_ended_) {
    bytes_.erase(bytes_.begin(), bytes_.begin() + static_cast<std::ptrdiff_t>(position_ / 8));
    position_ %= 8;
    // Twice as much, so that what is left over need not be moved for each call.
    while (bytes_.size() < 2 * bytes && !has_ended_) unstuff_more();
    size_ = bytes_.size();
  }
  if (bytes_.size() < position_ / 8 + bytes) bytes_.resize(size_ + bytes);
  return &bytes_[position_ / 8];
}

void JpegCodes::skip(std::size_t bits) {
  position_ += bits;
  if (position_ > 8 * size_) throw marker_ ? damaged_jpeg("its codes come to a premature end") : truncated_jpeg();
}

std::uint64_t JpegCodes::end_interval(bool has_restarts) {
  bytes_.resize(size_);
  const std::size_t used = (position_ + 7) / 8;
  std::uint64_t unexamined = 0;
  while (!has_ended_) {
    unstuff_more();
    const std::size_t kept = std::min(bytes_.size(), used + most_examined_surplus);
    unexamined += bytes_.size() - kept;
    bytes_.resize(kept);
  }
  // libjpeg reads so far ahead that it overlooks some stray bytes. A file that it accepts is accepted here too.
  constexpr std::size_t overlooked = 7;
  const auto surplus = std::as_bytes(std::span{bytes_}.subspan(used));
  check_jpeg_surplus(surplus.subspan(std::min(overlooked, surplus.size())), surplus.size() + unexamined, has_restarts);
  return offset_;
}

void JpegCodes::begin_interval(int marker) {
  if (!marker_) throw truncated_jpeg();
  if (*marker_ != marker) throw damaged_jpeg("a restart marker is missing or out of order");
  offset_ += 2;
  bytes_.clear();
  size_ = position_ = 0;
  has_ended_ = false;
  marker_.reset();
}

void JpegCodes::unstuff_more() {
  constexpr std::uint64_t buffer_bytes = 1 << 16;
  if (offset_ + 2 > buffer_offset_ + buffer_.size()) {
    buffer_offset_ = offset_;
    buffer_.resize(std::min(buffer_bytes, end_ - offset_));
    file_.read(offset_, buffer_);
  }
  const std::string_view stuffed = text_of(buffer_).substr(offset_ - buffer_offset_);
  const std::size_t plain = std::min(stuffed.find(static_cast<char>(jpeg_marker_prefix)), stuffed.size());
  const auto* first = reinterpret_cast<const std::uint8_t*>(stuffed.data());
  if (plain > 0) {
    bytes_.insert(bytes_.end(), first, first + plain);
    offset_ += plain;
  } else if (stuffed.size() < 2) {
    has_ended_ = true;
  } else if (first[1] == 0) {
    bytes_.push_back(jpeg_marker_prefix);
    offset_ += 2;
  } else if (first[1] == jpeg_marker_prefix) {
    ++offset_;
  } else {
    has_ended_ = true;
    marker_ = first[1];
  }
}

}  // namespace kiln::io
