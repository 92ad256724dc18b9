#pragma once

#include "formats/jpeg/jpeg.hpp"

#include <functional>
#include <vector>

namespace kiln::io {

/// libjpeg's state for writing a picture. It is set up as `save` asks, and has not yet started.
class JpegEncoder : public jpeg_compress_struct {
public:
  /// Takes the bytes of the file, in order.
  using Output = std::function<void(std::span<const std::byte> bytes)>;

  JpegEncoder(const ImageInfo& image, const Params& save, Output output);
  ~JpegEncoder() { jpeg_destroy_compress(this); }
  JpegEncoder(const JpegEncoder&) = delete;
  JpegEncoder& operator=(const JpegEncoder&) = delete;

  /// Passes on all that stands before the codes of the first block. It is for a picture that is written in one pass.
  void end_header();

  void write_rows(const ConstPixels& rows);

private:
  /// So that the destructor runs if setting up fails.
  explicit JpegEncoder(Output output);

  static void rewind(j_compress_ptr codec);
  static boolean drain(j_compress_ptr codec);
  static void drain_the_rest(j_compress_ptr codec);

  JSAMPROW inverted(std::span<const JSAMPLE> inks);

  Output output_;
  std::vector<JOCTET> buffer_;
  std::vector<JSAMPLE> inks_;
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr monitor_{};
  jpeg_destination_mgr destination_{
      .init_destination = rewind, .empty_output_buffer = drain, .term_destination = drain_the_rest};
};

}  // namespace kiln::io
