#pragma once

#include "ops/io/icc.hpp"
#include "ops/io/tiff/page.hpp"

namespace kiln::io {

/// What the samples of a page mean, and the way from them to pixels.
class TiffPhotometric {
public:
  struct Choices {
    /// By default the tags decide.
    std::optional<bool> data;
    /// Keeps only this sample of each pixel, as data.
    std::optional<int> sample;
    /// Grey pages are data when they are the slices of a volume, and so are the indices of ImageJ's palettes.
    bool in_volume = false;
  };

  /// For the current page.
  TiffPhotometric(const TiffHandle& tiff, const Choices& choices, const Warn& warn);

  const Format& format() const { return format_; }

  /// Turns one decoded row into pixels of `format()`.
  void convert_row(const std::byte* samples, std::byte* pixels, std::size_t width);

private:
  bool is_grey() const { return layout_.photometric <= PHOTOMETRIC_MINISBLACK; }
  int colour_samples() const;
  Alpha declared_alpha(const TiffHandle& tiff) const;
  bool looks_like_data(const TiffHandle& tiff, bool in_volume) const;
  void prepare_colour(const TiffHandle& tiff, const Warn& warn);
  void prepare_palette(const TiffHandle& tiff);

  template <class Sample>
  void stretch(Sample* samples, std::size_t width) const;
  template <class Index>
  void look_up(const Index* indices, std::byte* pixels, std::size_t width) const;

  TiffLayout layout_;
  Format format_;
  /// The samples of each pixel that are used.
  int first_ = 0, kept_ = 0;
  /// Whether they must be inverted, or scaled to the range of their type.
  bool stretched_ = false;
  /// A pixel of `format()`, less its alpha, for each index.
  std::vector<std::byte> palette_;
  std::optional<CmykToRgb> inks_;
  std::vector<std::byte> row_;
};

}  // namespace kiln::io
