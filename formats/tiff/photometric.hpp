#pragma once

#include "formats/tiff/colour_models.hpp"

#include <kiln/engine/image_info.hpp>

namespace kiln::io {

/// Keys of `Metadata::extra` for tags that samples need again if they are saved as they were stored: the
/// PhotometricInterpretation of Lab, and the x and y of its white.
inline constexpr const char *stored_photometric_key = "tiff:photometric", *white_point_key = "tiff:white-point";

/// What the samples of a page mean, and the way from them to pixels.
class TiffPhotometric {
public:
  struct Choices {
    /// By default the tags decide.
    std::optional<bool> data{};
    /// Keeps only this sample of each pixel, as data.
    std::optional<int> sample{};
    /// The page is one of several slices.
    bool in_stack = false;
    /// The file has ImageJ's or OME's description, so its samples are measurements and any palette is for display.
    bool is_measured = false;
  };

  TiffPhotometric(TiffColourTags tags, const Choices& choices, const Warn& warn);

  const TiffColourTags& tags() const { return tags_; }
  const Format& format() const { return format_; }
  std::optional<double> full_scale() const { return full_scale_; }
  /// How many samples of each pixel are not read.
  int samples_left_out() const { return tags_.layout.samples - static_cast<int>(kept_.size()); }

  /// Whether the page is black and white in one bit.
  bool is_bilevel() const;

  /// Adds what else it knows of the pixels.
  void describe(Metadata& metadata) const;

  /// Turns one decoded row into pixels of `format()`.
  void convert_row(const std::byte* samples, std::byte* pixels, std::size_t width);

private:
  struct AlphaSample {
    int place;
    Alpha kind;
  };

  bool is_grey() const { return tags_.layout.photometric <= PHOTOMETRIC_MINISBLACK; }
  bool is_lab() const;
  int colour_samples() const;
  std::optional<AlphaSample> alpha_sample() const;
  /// The page as kiln's mark describes it, if it has one that fits.
  std::optional<ImageInfo> as_marked() const;
  bool looks_like_data(const Choices& choices) const;

  void keep(std::vector<int> samples);
  void prepare_data(const Choices& choices);
  void prepare_calibration();
  void prepare_colour(const Warn& warn);
  void prepare_range(Alpha alpha);

  TiffColourTags tags_;
  Format format_;
  std::optional<double> full_scale_;
  /// The samples of each pixel that are used.
  std::vector<int> kept_;
  /// The pixels are the stored numbers, although the page shows 0 as white.
  bool keeps_white_as_zero_ = false;
  std::vector<TiffRowStep> steps_;
  /// The steps' results, in turn.
  std::array<std::vector<std::byte>, 2> rows_;
};

}  // namespace kiln::io
