#pragma once

#include <ImfHeader.h>
#include <libdeflate.h>
#include <kiln/engine/view.hpp>

#include <memory>
#include <string>
#include <vector>

namespace kiln::io {

/// Compresses the chunks of an OpenEXR file, which are its tiles or its blocks of scanlines.
///
/// OpenEXR's own threads belong to the whole process, and its zlib takes two or three times as long as libdeflate. So
/// only the less usual compressions are left to it, one chunk at a time.
class ExrChunkEncoder {
public:
  /// `channels` are the names of a pixel's samples, in their order in memory.
  ExrChunkEncoder(Imf::Compression compression, std::vector<std::string> channels)
      : compression_(compression), channels_(std::move(channels)) {}

  /// Appends a chunk's data, without the coordinates and the size that stand before it in a file.
  void append(const ConstPixels& pixels, std::vector<std::byte>& encoded);

private:
  void separate_channels(const ConstPixels& pixels);
  /// Returns false and appends nothing unless that makes the lines smaller.
  bool append_zipped(std::vector<std::byte>& encoded);
  void append_by_library(const ConstPixels& pixels, std::vector<std::byte>& encoded) const;

  Imf::Compression compression_;
  std::vector<std::string> channels_;
  /// The chunk as an uncompressed file holds it, and then as ZIP compression prepares it for Deflate.
  std::vector<std::byte> lines_, differences_;
  /// It is made on first use, so that the copies of a new encoder have one each.
  std::shared_ptr<libdeflate_compressor> compressor_;
};

}  // namespace kiln::io
