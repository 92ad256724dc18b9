#pragma once

#include <kiln/engine/error.hpp>
#include <kiln/engine/params.hpp>
#include <kiln/engine/sandbox.hpp>
#include <kiln/engine/stream.hpp>
#include <kiln/engine/version.hpp>
#include <kiln/engine/wire.hpp>
#include <kiln/support/byte_sink.hpp>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace kiln {

class Expansion;

/// A file to read, and the parameters of the `load` node that asks for it.
struct LoadRequest {
  /// The bytes of `source` as a regular file, for a library that takes only a name. `load` gives one also where the
  /// node names standard input, a URI or a pattern.
  std::filesystem::path path;
  Params params;
  Warn warn;
  /// For any other file that the format reads.
  Sandbox sandbox;
  /// What to read. It is seekable, and many threads may read it at once.
  std::shared_ptr<ByteSource> source{};
};

/// A file to write, and the parameters of the `save` node that asks for it.
struct SaveRequest {
  /// The file behind `sink`, for a library that takes only a name. A writer uses one of the two. It is an empty
  /// temporary file, which is renamed to `target` when the whole render has succeeded.
  std::filesystem::path path;
  std::filesystem::path target;
  /// The image, then its smaller levels if it is a mip chain. They hold EXIF, XMP, IPTC and text only if those
  /// are to be written.
  std::vector<ImageInfo> levels;
  Params params;
  Warn warn;
  /// For any other file that the format writes.
  Sandbox sandbox;
  /// Where to write. It starts empty, and `save` closes it once the writer has finished.
  std::shared_ptr<ByteSink> sink{};
  /// Empty unless `FileFormat::encode` has encoded the levels. The writer is then sent these images in their place.
  std::vector<ImageInfo> encoded{};
  /// If the file is saved over an input of the render: what that said of itself.
  std::optional<Metadata> replaced{};
};

/// An image that a `save` node is to write, while its render is planned.
struct EncodeRequest {
  /// With its smaller levels, and cut to the region that is saved. Nothing has been converted, fitted or flattened.
  Wire image;
  Params params;
  Warn warn;
  /// Null unless the image is that of a file, whole and untouched. It loads one of its levels again, with some
  /// parameters of `load` changed.
  std::function<Wire(std::int64_t level, std::vector<Setting> changes)> load_again{};
};

/// What a format has made of that image.
struct EncodedImage {
  /// What the writer is to be sent. It may have any format, width and height, but has the image's levels and slices.
  Wire encoded;
  /// What each level decodes to. They become `SaveRequest::levels`.
  std::vector<ImageInfo> levels;
};

/// What a format's files are for. That decides in which type `save` stores data that the user gave no type for.
enum class FilePurpose : std::uint8_t { pictures, arrays, textures };

/// The kinds of `Metadata` that may be private, and are written only on request. `map` is the place on a map.
struct MetadataKinds {
  bool exif = false, xmp = false, iptc = false, text = false, map = false;
};

/// A kind of file behind the ops `load` and `save`.
struct FileFormat {
  /// For messages, as "PNG". No two formats have the same.
  std::string_view name;
  /// In lower case and separated by spaces, as ".nii .nii.gz". They choose the format for saving.
  std::string_view extensions{};
  /// Whether a file that starts with these bytes, up to 4096 of them, is of this kind. It chooses the format for
  /// loading; the extension counts only when no format recognises the file.
  bool (*recognises)(std::span<const std::byte> start) = nullptr;

  /// Null when the format cannot be read. Throws Error on a file that is wrong.
  std::unique_ptr<Reader> (*open)(const LoadRequest& request) = nullptr;
  /// Instead of `open`, for a file that is drawn rather than decoded: an op that takes its `path` and `load_params`.
  std::string_view load_op{};

  /// The nearest that this kind of file has to `wanted`, which already has the user's or the default sample type.
  /// Colour comes with straight alpha, encoded in integers and linear in floats, unless it is untouched integers.
  Format (*stored_format)(const Format& wanted, const Params& save) = nullptr;
  /// Null when the format cannot be written. The levels have the format that `stored_format` chose.
  std::unique_ptr<Writer> (*create)(const SaveRequest& request) = nullptr;
  /// Whether `create` takes more than one slice, and more than one level.
  bool holds_volumes = false, holds_levels = false;
  /// Whether it stores `Metadata::display_window`. Other formats are sent that window in place of the bounds.
  bool holds_display_window = false;
  /// Whether it can store an untouched copy in these colour models.
  bool holds_cmyk = false, holds_lab = false;
  /// What it has room for. `save keep-metadata=true` reports the rest.
  MetadataKinds holds_metadata{.exif = true, .xmp = true, .iptc = true, .text = true, .map = true};
  /// Whether its reader sets `Metadata::alpha_is_guessed` for floats, so that saving turns no guess into a fact.
  bool guesses_alpha = false;
  /// Whether it would change samples with these parameters, which `save lossless=true` then refuses. Null for never.
  bool (*is_lossy)(const Params& save) = nullptr;
  /// A format for pictures shows data over its full scale, where one for arrays keeps the numbers.
  FilePurpose purpose = FilePurpose::pictures;

  /// Its own parameters, which `load` and `save` then have too. They refuse one for a file whose format does not list
  /// it, and check a value against that format's declaration. <kiln/formats/params.hpp> has those that formats share.
  /// The parameters that apply to every format, such as `data` and `keep-metadata`, are not listed.
  std::span<const Param> load_params{};
  /// If this is left out, the format is given all parameters of `save` unchecked. `no_params` lists none.
  std::optional<std::span<const Param>> save_params{};

  /// For a format whose encoding is worth running on a GPU. It adds steps to the `save` node, whose result its writer
  /// then gets in place of pixels. If it is null or returns nothing, the writer gets pixels in their `stored_format`.
  std::optional<EncodedImage> (*encode)(Expansion& node, const EncodeRequest& request) = nullptr;

  /// For a format of kiln's whose library is in a module: loads that, as <kiln/engine/module.hpp> describes.
  const FileFormat& (*codec)() = nullptr;
};

inline constexpr std::span<const Param> no_params;

/// A constant of this type registers a format, whose texts and parameters must last for ever.
struct KILN_API RegisterFileFormat {
  explicit RegisterFileFormat(const FileFormat& format) noexcept;
};

/// Every registered format, sorted by name.
KILN_API std::vector<FileFormat> all_file_formats();

}  // namespace kiln
