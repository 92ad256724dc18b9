#pragma once

#include "formats/jpeg/scan.hpp"

#include <kiln/support/byte_source.hpp>

#include <optional>
#include <vector>

namespace kiln::io {

/// libjpeg's state for reading one picture, whose header it has read. It throws Error wherever libjpeg would make up
/// pixels, and does without the marker that ends the picture if nothing else is missing.
class JpegDecoder : public jpeg_decompress_struct {
public:
  /// The picture starts at the offset `start`, and does not reach past `end`.
  JpegDecoder(ByteSource& file, std::uint64_t start, std::uint64_t end);
  ~JpegDecoder() { jpeg_destroy_decompress(this); }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;

  /// The offset of the next byte that libjpeg will take.
  std::uint64_t position() const { return offset_ - source_.bytes_in_buffer; }

  /// The contents of the markers of one kind that start with a signature, less that.
  std::vector<std::string_view> markers(int kind, std::string_view signature) const;

  /// Comes before the first row. It decodes the whole of a progressive file. In a picture of one scan, the restart
  /// markers may count from a number other than 0.
  void start(int first_restart = 0);

  /// Calls `read_row` so many times, on any thread. Each call must take one row from libjpeg.
  void read_rows(std::int64_t count, const std::function<void()>& read_row);

  /// Comes after the last row, and reads up to the end of the picture.
  void finish();

private:
  /// So that the destructor runs if reading the header fails.
  explicit JpegDecoder(ByteSource& file);

  static boolean refill(j_decompress_ptr codec);
  static void skip(j_decompress_ptr codec, long count);
  static void check_progress(j_common_ptr codec);
  static void judge_message(j_common_ptr codec, int level);

  void check_surplus(std::uint64_t count) const;

  ByteSource& file_;
  /// `offset_` is that of the first byte that libjpeg has not been given.
  std::uint64_t offset_ = 0, end_ = 0, buffer_offset_ = 0;
  std::vector<JOCTET> buffer_;
  bool lacks_end_marker_ = false;
  int markers_ = 0;
  /// Empty if libjpeg decodes the codes itself.
  std::optional<JpegScan> scan_;
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr monitor_{.progress_monitor = check_progress};
  jpeg_source_mgr source_{.init_source = [](j_decompress_ptr) {},
                          .fill_input_buffer = refill,
                          .skip_input_data = skip,
                          .resync_to_restart = jpeg_resync_to_restart,
                          .term_source = [](j_decompress_ptr) {}};
};

}  // namespace kiln::io
