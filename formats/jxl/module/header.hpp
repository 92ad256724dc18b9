#pragma once

#include <jxl/codestream_header.h>
#include <jxl/color_encoding.h>
#include <kiln/support/byte_source.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kiln::io {

/// All that a JPEG XL file says besides its pixels.
struct JxlHeader {
  JxlBasicInfo basics{};
  /// The channels after the colours, including alpha.
  std::vector<JxlExtraChannelInfo> extra_channels;
  /// The colour space is declared by one of these two.
  std::optional<JxlColorEncoding> encoding;
  std::vector<std::byte> icc;
  /// A frame is what a viewer shows at one time. Each is made of one layer or more.
  std::int64_t frames = 0, layers = 0;
  /// The first box of each type in the container. Only those for EXIF, XMP and the mark have their contents, unpacked.
  std::map<std::string, std::vector<std::byte>, std::less<>> boxes;

  /// Whether the colours are stored in XYB, as those of most lossy files are, whatever space the file declares.
  bool is_xyb() const { return basics.uses_original_profile == JXL_FALSE; }
};

JxlHeader read_jxl_header(ByteSource& file);

}  // namespace kiln::io
