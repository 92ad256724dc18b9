#pragma once

#include <jxl/decode_cxx.h>
#include <kiln/support/byte_source.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace kiln::io {

/// One pass of libjxl's decoder through a file. It leaves the pixels in the orientation in which they are stored.
class JxlDecoding {
public:
  /// `events` is a union of JxlDecoderStatus. The file is read in pieces of `piece_bytes`, between which a render can
  /// be cancelled.
  JxlDecoding(ByteSource& file, int events, std::size_t piece_bytes);

  JxlDecoder* get() const { return decoder_.get(); }

  /// Decodes up to the next event, or to JXL_DEC_SUCCESS at the end. Throws Error if the file is truncated or damaged.
  JxlDecoderStatus next_event();

  /// The same, where only one event can come next.
  void expect(JxlDecoderStatus event);

  /// Throws the Error for a damaged file, unless a call succeeded.
  static void check(JxlDecoderStatus status);

private:
  void read_next_piece();

  ByteSource& file_;
  std::vector<std::byte> piece_;
  std::uint64_t offset_ = 0;
  bool input_has_ended_ = false;
  JxlDecoderPtr decoder_;
};

}  // namespace kiln::io
