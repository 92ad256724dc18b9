#include <kiln/formats/palette.hpp>

#include "formats/extra.hpp"
#include "formats/palette/clustering.hpp"
#include "formats/palette/ditherer.hpp"

#include <fmt/format.h>
#include <kiln/engine/cancellation.hpp>
#include <kiln/formats/chunked_writer.hpp>

#include <algorithm>
#include <cstring>
#include <random>
#include <span>
#include <tuple>

namespace kiln::io {
namespace {

std::shared_ptr<ByteSink> waiting_room(const SaveRequest& request) {
  constexpr std::uint64_t most_bytes_in_memory = 64 << 20;
  const std::uint64_t bytes = request.levels.front().bounds.pixels() * sizeof(PaletteColour);
  auto room = bytes > most_bytes_in_memory ? scratch_file(request.target) : memory_sink();
  room->reserve(bytes);
  return room;
}

/// Each colour once. Those that are not opaque come first, since PNG lists alpha only up to the last of them.
Palette in_order(Palette palette) {
  std::ranges::sort(palette, {}, [](PaletteColour c) { return std::tuple{c.alpha, c.green, c.red, c.blue}; });
  palette.erase(std::unique(palette.begin(), palette.end()), palette.end());
  return palette;
}

}  // namespace

Format palette_format(const Format& wanted) {
  if (wanted.is_data() && wanted.colours % 2 == 0) {
    throw Error(fmt::format("a palette cannot hold {} channels of data; save as .png without one, .tif or .npy",
                            wanted.colours));
  }
  return {.colours = 3,
          .alpha = wanted.has_alpha() ? Alpha::straight : Alpha::none,
          .light = wanted.is_data() ? Light::data : Light::encoded,
          .type = SampleType::u8,
          .space = wanted.space};
}

class Quantiser::State {
public:
  State(const SaveRequest& request, PaletteAlpha alpha)
      : image_(request.levels.front()),
        save_(request.params),
        warn_(request.warn),
        alpha_(alpha),
        colours_(save_.has("colors") ? static_cast<int>(save_.integer("colors")) : most_palette_colours),
        is_lossless_(save_.has("lossless") && save_.boolean("lossless")),
        pixels_(waiting_room(request)) {}

  void add(const ConstPixels& band) {
    std::vector<PaletteColour> row(band.region.width);
    for (auto y = band.region.y; y < band.region.bottom(); ++y) {
      const auto* samples = reinterpret_cast<const std::uint8_t*>(band.row(y, band.region.z));
      if (band.format.has_alpha()) {
        std::memcpy(static_cast<void*>(row.data()), samples, band.row_bytes());
        settle_alpha(row);
      } else {
        for (std::size_t x = 0; x < row.size(); ++x)
          row[x] = {samples[3 * x], samples[3 * x + 1], samples[3 * x + 2], 255};
      }
      if (is_exact_) note_colours(row);
      pixels_->append(std::as_bytes(std::span{row}));
    }
  }

  const Palette& choose_palette() {
    if (lost_partial_alpha_) {
      warn_(
          "the format has no partial transparency, so each pixel was made opaque or transparent; --background puts the "
          "image on a colour instead");
    }
    const Palette palette =
        is_exact_ ? exact_palette() : in_order(palette_for(sampled_bins(), colours_, transparent_pixels_ > 0));
    index_ = ColourIndex{palette};
    return index_.palette();
  }

  void write_strips(const ChunkQueue::Step& encode, const ChunkQueue::Step& store) {
    const NearestColour nearest{is_exact_ ? Palette{} : index_.palette()};
    ChunkQueue queue{[this, &nearest, encode](Chunk& strip) {
                       map_strip(strip, nearest);
                       if (encode) encode(strip);
                     },
                     store};
    const Region picture{.width = image_.bounds.width, .height = image_.bounds.height};
    const std::int64_t rows = std::max(least_strip_rows, static_cast<std::int64_t>(usual_chunk_bytes) / picture.width);
    for (std::int64_t y = 0; y < picture.height; y += rows) {
      throw_if_cancelled();
      Chunk strip = queue.empty_chunk();
      strip.region = intersection(picture, {0, y, 0, picture.width, rows, 1});
      queue.push(std::move(strip));
    }
    queue.finish();
  }

private:
  /// Strips are dithered apart, on all threads. Each starts a few rows early to gather the error, so no seam shows.
  static constexpr std::int64_t lead_in_rows = 4, least_strip_rows = 64;

  /// Gives all transparent pixels one colour, so that what they hide takes no room in the palette.
  void settle_alpha(std::span<PaletteColour> row) {
    if (alpha_ == PaletteAlpha::any && is_lossless_) return;
    for (PaletteColour& colour : row) {
      if (alpha_ == PaletteAlpha::one_transparent && colour.alpha != 0 && !colour.is_opaque()) {
        if (is_lossless_) throw Error("lossless was asked for, but the format has no partial transparency");
        lost_partial_alpha_ = true;
        colour.alpha = colour.alpha < 128 ? 0 : 255;
      }
      if (colour.alpha > 0) continue;
      colour = {};
      ++transparent_pixels_;
    }
  }

  void note_colours(std::span<const PaletteColour> row) {
    for (const PaletteColour colour : row) {
      if (index_.find(colour) != ColourIndex::absent) continue;
      if (std::ssize(index_.palette()) == colours_) return accept_loss();
      index_.add(colour);
    }
  }

  void accept_loss() {
    if (is_lossless_)
      throw Error(fmt::format("lossless was asked for, but the image has more than {} colours", colours_));
    if (image_.format.is_data()) {
      throw Error(fmt::format(
          "the data has more than the {} values that the palette holds; save it without one, or make a picture of it "
          "with `{}`",
          colours_, image_.metadata.labels ? "label-colors" : "window"));
    }
    is_exact_ = false;
  }

  /// A copy keeps the palette of its file as it is, since other programs may take the indices for labels.
  Palette exact_palette() const {
    const std::string_view bytes = extra_text(image_.metadata, stored_palette_key);
    Palette stored(std::min<std::size_t>(bytes.size() / sizeof(PaletteColour), most_palette_colours));
    bytes.copy(reinterpret_cast<char*>(stored.data()), stored.size() * sizeof(PaletteColour));
    const auto is_stored = [&](PaletteColour colour) { return std::ranges::count(stored, colour) > 0; };
    const bool is_copy = alpha_ == PaletteAlpha::any && !image_.metadata.computed && !save_.has("colors");
    return is_copy && std::ranges::all_of(index_.palette(), is_stored) ? stored : in_order(index_.palette());
  }

  void read_row(std::int64_t y, std::span<PaletteColour> row) const {
    pixels_->read(y * row.size_bytes(), std::as_writable_bytes(row));
  }

  /// The histogram of the visible pixels, or of a fixed random choice of them if there are many.
  std::vector<ColourBin> sampled_bins() const {
    constexpr std::int64_t most_samples = 1 << 20;
    const std::int64_t mean_gap = (image_.bounds.pixels() - transparent_pixels_) / most_samples;
    std::minstd_rand random;
    ColourHistogram histogram;
    CancellationCheck cancellation;
    std::vector<PaletteColour> row(image_.bounds.width);
    std::int64_t gap = 0;
    for (std::int64_t y = 0; y < image_.bounds.height; ++y) {
      cancellation.after(image_.bounds.width);
      read_row(y, row);
      if (transparent_pixels_ > 0) std::erase(row, PaletteColour{});
      for (; gap < std::ssize(row); gap += 1 + static_cast<std::int64_t>(random()) % (2 * mean_gap + 1))
        histogram.add(row[gap]);
      gap -= std::ssize(row);
      row.resize(image_.bounds.width);
    }
    return histogram.bins();
  }

  void map_strip(Chunk& strip, const NearestColour& nearest) const {
    const Region& region = strip.region;
    std::vector<PaletteColour> row(region.width);
    Ditherer ditherer{index_, nearest, save_.has("dither") ? static_cast<float>(save_.number("dither")) : 1,
                      row.size()};
    strip.plain.resize(region.pixels());
    for (auto y = std::max<std::int64_t>(region.y - lead_in_rows, 0); y < region.bottom(); ++y) {
      read_row(y, row);
      // The indices of the early rows are overwritten by those of the strip's first.
      const std::int64_t place = std::max<std::int64_t>(y - region.y, 0) * region.width;
      ditherer.map_row(row, std::span{strip.plain}.subspan(place, row.size()));
    }
  }

  ImageInfo image_;
  Params save_;
  Warn warn_;
  PaletteAlpha alpha_;
  int colours_;
  bool is_lossless_;
  std::shared_ptr<ByteSink> pixels_;
  /// The colours that were met, as long as they all fit, and in the end the palette.
  ColourIndex index_;
  bool is_exact_ = true, lost_partial_alpha_ = false;
  std::int64_t transparent_pixels_ = 0;
};

Quantiser::Quantiser(const SaveRequest& request, PaletteAlpha alpha)
    : state_(std::make_unique<State>(request, alpha)) {}

Quantiser::~Quantiser() = default;

void Quantiser::add(const ConstPixels& band) { state_->add(band); }

const Palette& Quantiser::choose_palette() { return state_->choose_palette(); }

void Quantiser::write_strips(const ChunkQueue::Step& encode, const ChunkQueue::Step& store) {
  state_->write_strips(encode, store);
}

}  // namespace kiln::io
