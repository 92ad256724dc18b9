#pragma once

#include <kiln/engine/file_format.hpp>
#include <kiln/formats/chunk_queue.hpp>

#include <cstdint>
#include <memory>
#include <vector>

// For formats that store each pixel as an index into a table of colours.

namespace kiln::io {

/// Encoded values, with straight alpha.
struct PaletteColour {
  std::uint8_t red = 0, green = 0, blue = 0, alpha = 0;

  bool is_opaque() const { return alpha == 255; }
  friend bool operator==(const PaletteColour&, const PaletteColour&) = default;
};

using Palette = std::vector<PaletteColour>;

inline constexpr int most_palette_colours = 256;

/// The key of `Metadata::extra` for the bytes of the Palette that an image was stored with.
inline constexpr const char* stored_palette_key = "palette";

inline constexpr Param colors_param{
    .name = "colors",
    .type = ParamType::integer,
    .min = 2,
    .max = most_palette_colours,
    .example = 16,
    .doc = "Writes a palette of at most this many colours. GIF always has one, by default of up to 256."};

inline constexpr Param dither_param{
    .name = "dither",
    .min = 0,
    .max = 1,
    .example = 0.5,
    .doc = "How much grain hides the steps between the colours of a palette, from 0 for none to the default of 1."};

/// The `stored_format` of a file with a palette: three channels of bytes, and any alpha.
KILN_API Format palette_format(const Format& wanted);

/// Whether the colours of a palette may have any alpha, or are all opaque but for one that is fully transparent.
enum class PaletteAlpha : std::uint8_t { any, one_transparent };

/// Turns a picture into a palette and indices. A picture with few enough colours keeps them exactly. The result depends
/// on the pixels alone, and not on the bands or the threads.
///
/// The palette is known only after the last pixel, so the pixels wait: in memory, or in a scratch file if they are
/// many.
class KILN_API Quantiser {
public:
  /// The request's image is in a `palette_format`. Its parameters `colors`, `dither` and `lossless` are heeded.
  Quantiser(const SaveRequest& request, PaletteAlpha alpha);
  ~Quantiser();
  Quantiser(const Quantiser&) = delete;
  Quantiser& operator=(const Quantiser&) = delete;

  /// Takes the next rows. Throws Error if they cannot be kept exactly, and are data or `lossless` is set.
  void add(const ConstPixels& band);

  /// Call it once, after the last row.
  const Palette& choose_palette();

  /// Call it once, after that. It sends strips through the steps of a ChunkQueue, with an index in `plain` for each
  /// pixel, and returns when all are stored.
  void write_strips(const ChunkQueue::Step& encode, const ChunkQueue::Step& store);

private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace kiln::io
