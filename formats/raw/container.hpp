#pragma once

#include <kiln/support/byte_source.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

// Each maker wraps the sensor's data in a container of its own. kiln looks into those only to recognise a file without
// loading LibRaw, to find its metadata, and to see whether it is whole.

namespace kiln::io {

/// `orf` and `rw2` are TIFF but for their signatures.
enum class RawContainer : std::uint8_t { cr3, crw, mrw, orf, raf, rw2, tiff, x3f };

/// The container whose signature a file starts with, if any.
std::optional<RawContainer> raw_container_of(std::span<const std::byte> start);
std::optional<RawContainer> raw_container_of(ByteSource& file);

/// Whether a TIFF file holds a sensor's data, rather than only finished pictures.
bool is_raw_tiff(ByteSource& file, bool has_raw_extension);

/// Throws Error if the container lacks some of the data that it lists. LibRaw would leave a part of the picture black
/// for some of those files, and end the program for others.
void check_raw_is_whole(const std::shared_ptr<ByteSource>& file);

/// The contents of the first of a run of ISO boxes that has this type. Null if there is none.
/// Throws Error if the run ends within that box or an earlier one.
std::shared_ptr<ByteSource> iso_box_in(const std::shared_ptr<ByteSource>& boxes, std::string_view type);

/// The JPEG preview in a RAF file.
std::shared_ptr<ByteSource> raf_preview(const std::shared_ptr<ByteSource>& file);

/// The contents of the block of an MRW file that has this name. Null if there is none.
std::shared_ptr<ByteSource> mrw_block(const std::shared_ptr<ByteSource>& file, std::string_view name);

}  // namespace kiln::io
