#pragma once

#include <kiln/engine/format.hpp>
#include <kiln/engine/region.hpp>

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace kiln {

/// How the samples of a file stand for colours. `rgb` includes grey.
enum class ColourModel : std::uint8_t { rgb, cmyk, lab };

/// What a reader, `load`, `save` and a writer tell each other about the way in which a file stores an image.
struct FileDetails {
  // A reader sets these.

  /// EXIF's number for the orientation of the stored pixels, from 1 to 8. It overrides the one in `Metadata::exif`.
  std::optional<int> orientation{};
  /// It is set whether the reader converts the samples or, under `data=true`, yields them as they are: CMYK with 0 for
  /// no ink, and Lab as in TIFF's CIELab, each followed by any straight alpha. A writer is told of CMYK or Lab only
  /// with such samples, and only if its format holds them.
  ColourModel colour_model = ColourModel::rgb;
  /// The ICC profile of those CMYK or Lab samples, if they have one.
  std::vector<std::byte> model_profile{};
  /// The image is data whose 0 the file shows as white.
  bool white_is_zero = false;
  /// The image's doubles were 64-bit integers in the file.
  bool widened_integers = false;
  /// Names the metadata that no writer would put back, as "ImageJ's labels".
  std::string unkept_metadata{};
  /// The file's mark, which <kiln/formats/mark.hpp> explains. `load` acts on it and clears it.
  std::string mark{};

  // `load` sets these.

  /// The name of the file's format, and whether that is one for pictures.
  std::string format{};
  bool is_picture = false;
  /// The reader's `FileContents::unlike_pages`.
  std::int64_t unlike_pages = 0;
  /// The file had a mark.
  bool was_marked = false;
  /// The file's floats were not linear, or not straight.
  bool encoded_floats = false, premultiplied_floats = false;

  /// `save` sets this where a file's three channels are one channel of data, and the mark carries it to `load`.
  bool repeats_channel = false;

  friend bool operator==(const FileDetails&, const FileDetails&) = default;
};

/// What a file says beside its pixels. It travels from an op's first input to its output, and is saved again.
struct Metadata {
  /// The sample type of the file that the image came from, in which colour is saved by default.
  SampleType file_type = SampleType::u8;
  /// Pixels per inch along x and y.
  std::optional<std::array<double, 2>> resolution{};
  /// The size of a voxel along x, y and z, in `unit` ("mm", "um" and so on; empty when unknown).
  std::optional<std::array<double, 3>> spacing{};
  std::string unit{};
  /// Three rows of four, from absolute pixel indices to the right-anterior-superior position of a voxel's centre.
  std::optional<std::array<double, 12>> to_world{};
  /// The slices are the layers of an array texture rather than a volume.
  bool layered = false;
  /// EXIF from its TIFF header on, and an XMP packet.
  std::shared_ptr<const std::vector<std::byte>> exif{}, xmp{};
  /// Whatever else a format wants to find again when it saves, under keys such as "nifti:sform-code".
  std::map<std::string, std::string> extra{};

  /// For data: the value that stands for white, or 0 where there is none and the numbers are all that counts.
  /// Where a source leaves it unset, the engine gives it `natural_full_scale`.
  std::optional<double> full_scale{};
  /// How far filters with negative weights may have pushed values past the ends of their range, as a share of it.
  /// Saving as integers clips that much without complaint.
  double overshoot = 0;
  /// Whether the samples were computed, rather than only copied or moved from a source. The engine sets it.
  bool computed = false;
  /// The last channel was taken for alpha only because of an array's shape, so it is checked before it weights
  /// anything.
  bool alpha_is_guessed = false;

  /// The slices are pages, with no known distance between them, so `spacing` says nothing of z.
  bool paged = false;
  /// Every six layers are the faces of a cube map, in the order +x, -x, +y, -y, +z, -z.
  bool cube = false;
  /// A pixel's width over its height, where a file states that without a resolution or a spacing.
  double pixel_aspect = 1;
  /// The part of the plane that is meant to be seen, where a file makes that differ from the bounds, as OpenEXR can.
  std::optional<Region> display_window{};
  /// Two rows of three, from absolute coordinates to a place on a map. Pixel (0, 0) spans 0 to 1 along each axis.
  std::optional<std::array<double, 6>> to_map{};

  /// IPTC-IIM records, without the Photoshop resource around them.
  std::shared_ptr<const std::vector<std::byte>> iptc{};
  /// Notes in UTF-8, each under a keyword such as PNG's "Title", "Author", "Copyright", "Description" and "Comment".
  std::vector<std::pair<std::string, std::string>> text{};

  FileDetails file{};

  /// The samples are the numbers of objects, with 0 for the background, and viewers show them in distinct colours.
  /// Ops that only move samples keep it. Where samples are computed, the engine clears it, unless the op has set it:
  /// with `Wire::with_metadata`, or on an output that it writes by `AreaLayout::integers_as_bits`.
  bool labels = false;

  /// EXIF, XMP and IPTC count as equal only where they are shared.
  friend bool operator==(const Metadata&, const Metadata&) = default;
};

/// All that is known of an image before any pixel is computed.
struct ImageInfo {
  Region bounds;
  Format format;
  Metadata metadata{};
};

/// The full scale that data has by its type: 255 for u8, 65535 for u16 and 1 for floats. It is 0, for none, if the
/// integers are signed, have 32 bits or are scaled.
KILN_API double natural_full_scale(const Format& format);

/// The full scale of an image of data, or 0 if it has none.
inline double full_scale_of(const ImageInfo& image) {
  return image.metadata.full_scale.value_or(natural_full_scale(image.format));
}

}  // namespace kiln
