#pragma once

#include "formats/jpeg/huffman.hpp"

#include <functional>

namespace kiln::io {

/// Decodes a picture that has one scan of Huffman codes, as most photographs do, on two threads.
///
/// The codes are two thirds of libjpeg's work, and can only be read in order. So one thread decodes those of a batch of
/// rows, while libjpeg turns the coefficients of an earlier batch into pixels.
class JpegScan {
public:
  /// libjpeg must have started, and read no row. It calls `take_unit` from then on, in place of its own decoder.
  JpegScan(jpeg_decompress_struct& jpeg, JpegCodes codes, int first_restart);
  JpegScan(const JpegScan&) = delete;
  JpegScan& operator=(const JpegScan&) = delete;

  /// Calls `read_row` so many times, on any thread. Each call must take one row from libjpeg.
  void read_rows(std::int64_t count, const std::function<void()>& read_row);

  /// Once all rows are read, the offset of the marker that follows the codes.
  std::uint64_t end_offset() const { return huffman_.end_offset(); }

private:
  void decode_batch();
  /// Fills the blocks of the next minimum coded unit, which hold zeros.
  void take_unit(JCOEF* blocks);

  jpeg_decompress_struct& jpeg_;
  HuffmanDecoder huffman_;
  std::int64_t batch_rows_, batch_units_;
  /// The batch whose rows libjpeg makes, the next, from which it interpolates chroma, and the one being decoded.
  std::array<CodedCoefficients, 3> batches_;
  std::int64_t batches_decoded_ = 0, units_taken_ = 0;
};

}  // namespace kiln::io
