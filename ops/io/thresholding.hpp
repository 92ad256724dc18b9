#pragma once

#include <kiln/engine/file_format.hpp>

#include <memory>

namespace kiln::io {

/// Cuts an image into black and white for PBM and for `save bitdepth=1`: at mid-grey, or at 1 for data
/// that keeps its own numbers, such as labels.
class Thresholding {
public:
  /// `stored` is the one channel of bytes that the image is fitted into first.
  Thresholding(const ImageInfo& image, const Format& stored, const Params& save);

  /// Data that is cut at 1 becomes a mask.
  void describe(ImageInfo& image) const;

  /// Wraps a writer, which then gets only the samples 0 and 255. If the image had more than two values, that is an
  /// error under `lossless`, and worth a warning for data.
  std::unique_ptr<Writer> before(std::unique_ptr<Writer> writer, Warn warn) const;

private:
  class Filter;

  bool cuts_at_one_, is_lossless_;
  Format stored_;
};

}  // namespace kiln::io
