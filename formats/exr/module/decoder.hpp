#pragma once

#include "formats/exr/module/channels.hpp"
#include "formats/exr/module/streams.hpp"

#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfRgbaFile.h>
#include <ImfTiledInputPart.h>
#include <kiln/support/byte_source.hpp>

#include <optional>

namespace kiln::io {

/// Decodes the chosen channels of one part of a file, on one thread at a time. It throws OpenEXR's exceptions.
class ExrDecoder {
public:
  ExrDecoder(std::shared_ptr<ByteSource> file, int part, ExrChoice choice);

  /// Null unless the part is read in tiles.
  const Imf::TiledInputPart* tiles() const { return tiles_ ? &*tiles_ : nullptr; }

  /// Fills any box of a level that has these bounds. All calls must be for the same level.
  void read(const Pixels& box, int level, const Region& bounds);

private:
  /// The smallest box of whole tiles, or of whole scanlines, that encloses a box.
  Region chunks_around(const Region& box, const Region& bounds) const;
  /// Fills such a box. For luminance and chroma it must be one row.
  void decode(const Pixels& chunks, int level, const Region& bounds);
  void read_luminance_chroma(const Pixels& row);

  ExrInput stream_;
  ExrChoice choice_;
  std::optional<Imf::MultiPartInputFile> parts_;
  /// One of these three is open.
  std::optional<Imf::InputPart> scanlines_;
  std::optional<Imf::TiledInputPart> tiles_;
  std::optional<Imf::RgbaInputFile> luminance_chroma_;
  /// The last chunks of which only a part was asked for. They are kept for the next call.
  std::vector<std::byte> buffer_;
  Pixels held_;
};

}  // namespace kiln::io
