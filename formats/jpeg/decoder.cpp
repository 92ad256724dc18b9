#include "formats/jpeg/decoder.hpp"

#include "formats/jpeg/damage.hpp"

#include <fmt/format.h>
#include <kiln/engine/cancellation.hpp>

#include <algorithm>

namespace kiln::io {

JpegDecoder::JpegDecoder(ByteSource& file) : jpeg_decompress_struct{}, file_(file) {
  err = throwing_errors(errors_);
  errors_.emit_message = judge_message;
  jpeg_create_decompress(this);
  src = &source_;
  progress = &monitor_;
}

JpegDecoder::JpegDecoder(ByteSource& file, std::uint64_t start, std::uint64_t end) : JpegDecoder(file) {
  offset_ = start;
  end_ = std::min(end, file.size());
  for (const int kind : {JPEG_APP0 + 1, JPEG_APP0 + 2, JPEG_APP0 + 13, JPEG_COM}) jpeg_save_markers(this, kind, 0xffff);
  jpeg_read_header(this, TRUE);
}

std::vector<std::string_view> JpegDecoder::markers(int kind, std::string_view signature) const {
  std::vector<std::string_view> found;
  for (const auto* marker = marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view contents{reinterpret_cast<const char*>(marker->data), marker->data_length};
    if (marker->marker == kind && contents.starts_with(signature)) found.push_back(contents.substr(signature.size()));
  }
  return found;
}

void JpegDecoder::start(int first_restart) {
  jpeg_start_decompress(this);
  for (int c = 0; c < num_components; ++c) {
    // A component gets its table with its first scan.
    if (comp_info[c].quant_table == nullptr) throw truncated_jpeg();
    // An encoder may leave out the last refinements, but only the end marker shows that it meant to.
    const auto is_exact = [](int missing_bits) { return missing_bits == 0; };
    if (lacks_end_marker_ && coef_bits != nullptr && !std::ranges::all_of(coef_bits[c], is_exact)) {
      throw truncated_jpeg();
    }
  }
  if (arith_code == 0 && jpeg_has_multiple_scans(this) == 0)
    scan_.emplace(*this, JpegCodes{file_, position(), end_}, first_restart);
}

void JpegDecoder::read_rows(std::int64_t count, const std::function<void()>& read_row) {
  if (scan_) return scan_->read_rows(count, read_row);
  for (; count > 0; --count) read_row();
}

void JpegDecoder::finish() {
  if (scan_) {
    offset_ = scan_->end_offset();
    source_.bytes_in_buffer = 0;
  }
  jpeg_finish_decompress(this);
}

boolean JpegDecoder::refill(j_decompress_ptr codec) {
  // With 512 bytes or more at hand, libjpeg-turbo takes a path that reads a bad Huffman code as zero in silence.
  constexpr std::uint64_t most_at_hand = 511, buffer_bytes = 1 << 16;
  static constexpr JOCTET end_marker[]{0xff, JPEG_EOI};

  auto& self = *static_cast<JpegDecoder*>(codec);
  if (self.offset_ >= self.end_) {
    // Arithmetic coding takes zeros for whatever is missing, so there the loss would not show.
    if (self.lacks_end_marker_ || self.input_scan_number == 0 || self.arith_code != 0) throw truncated_jpeg();
    self.lacks_end_marker_ = true;
    self.source_.next_input_byte = end_marker;
    self.source_.bytes_in_buffer = sizeof end_marker;
    self.offset_ = self.end_ + sizeof end_marker;
    return TRUE;
  }
  if (self.offset_ >= self.buffer_offset_ + self.buffer_.size()) {
    self.buffer_offset_ = self.offset_;
    self.buffer_.resize(std::min(buffer_bytes, self.end_ - self.offset_));
    self.file_.read(self.offset_, std::as_writable_bytes(std::span{self.buffer_}));
  }
  const std::uint64_t used = self.offset_ - self.buffer_offset_;
  self.source_.next_input_byte = &self.buffer_[used];
  self.source_.bytes_in_buffer = std::min(most_at_hand, self.buffer_.size() - used);
  self.offset_ += self.source_.bytes_in_buffer;
  return TRUE;
}

void JpegDecoder::skip(j_decompress_ptr codec, long count) {
  auto& self = *static_cast<JpegDecoder*>(codec);
  self.offset_ = self.position() + std::max(count, 0L);
  self.source_.bytes_in_buffer = 0;
}

// Each scan is a pass over the whole image, however few bytes it has. Encoders write about ten.
void JpegDecoder::check_progress(j_common_ptr codec) {
  throw_if_cancelled();
  constexpr int most = 500;
  if (reinterpret_cast<j_decompress_ptr>(codec)->input_scan_number > most) {
    throw Error(fmt::format("the JPEG file has more than {} scans", most));
  }
}

void JpegDecoder::judge_message(j_common_ptr codec, int /*level*/) {
  // libjpeg walks through all the markers that it has kept for each one that it adds.
  constexpr int most_markers = 10000;
  auto& self = *static_cast<JpegDecoder*>(reinterpret_cast<j_decompress_ptr>(codec));
  switch (codec->err->msg_code) {
    case JWRN_HIT_MARKER:
    case JWRN_MUST_RESYNC:
      if (self.lacks_end_marker_) throw truncated_jpeg();
      [[fallthrough]];
    case JWRN_HUFF_BAD_CODE:
    case JWRN_ARITH_BAD_CODE:
    case JWRN_BOGUS_PROGRESSION:
      codec->err->error_exit(codec);
      break;
    case JWRN_EXTRANEOUS_DATA:
      if (self.input_scan_number > 0) self.check_surplus(static_cast<unsigned>(codec->err->msg_parm.i[0]));
      break;
    case JTRC_MISC_MARKER:
      if (++self.markers_ > most_markers) throw Error(fmt::format("the JPEG file has over {} markers", most_markers));
      break;
    default:
      break;
  }
}

void JpegDecoder::check_surplus(std::uint64_t count) const {
  std::vector<std::byte> surplus(std::min<std::uint64_t>({count, most_examined_surplus, position()}));
  surplus.resize(file_.read_some(position() - surplus.size(), surplus));
  check_jpeg_surplus(surplus, count, restart_interval > 0);
}

}  // namespace kiln::io
