#pragma once

#include <kiln/engine/image_info.hpp>
#include <kiln/engine/view.hpp>

#include <vector>

namespace kiln::cli {

/// How the pixels of one image become the samples that are compared.
struct SampleMapping {
  /// Stands in `channels` for an alpha that the image lacks.
  static constexpr int opaque = -1;

  /// The format to read the image in.
  Format format;
  /// For each channel that is compared, the one of `format` that gives it.
  std::vector<int> channels{};
  /// A stored `white` becomes `common_white`.
  double white = 1, common_white = 1;

  /// Interleaved, row after row. A double holds every stored sample exactly.
  std::vector<double> samples_of(const ConstPixels& pixels) const;
};

/// What two images are compared as.
///
/// Two images of data are compared by their numbers. Otherwise both count as pictures, in the stored units of the
/// first. Grey then stands for equal red, green and blue, and a picture without alpha is opaque.
struct CommonSamples {
  SampleMapping first, second;
  /// The last channel is an alpha that hides the colour where it is 0.
  bool has_straight_alpha = false;
};

/// Two images of data must have equally many channels.
CommonSamples common_samples(const ImageInfo& first, const ImageInfo& second);

/// The stored sample that stands for white, or 0 for data that has no full scale.
double white_of(const ImageInfo& image);

}  // namespace kiln::cli
