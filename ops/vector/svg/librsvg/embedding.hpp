#pragma once

#include "ops/io/source.hpp"
#include "ops/vector/svg/document.hpp"
#include "ops/vector/svg/librsvg/new_css.hpp"

#include <kiln/engine/sandbox.hpp>

#include <filesystem>
#include <functional>
#include <string_view>
#include <vector>

namespace kiln::svg {

/// What a drawing has taken in.
struct Embedded {
  std::vector<std::filesystem::path> files;
  /// Those of all its images, and the elements of all its documents.
  double pixels = 0, elements = 0;
  /// Whether the word "filter" is in it, or in anything that it has taken in.
  bool mentions_filters = false;
  bool has_patterns = false;
  /// Of the drawing itself.
  StyleFindings styles;
};

/// Whether the renderer can decode the image at a `data:` URI.
using CanDecode = std::function<bool(std::string_view uri)>;

/// Turns each reference to an image, a style sheet or another drawing into a `data:` URI, so that librsvg need open no
/// file. A file must lie in the drawing's folder or below, and in the sandbox.
///
/// librsvg passes over whatever it cannot load or paint. So this throws Error instead, with the line, unless that part
/// is never shown. What can be put in terms that librsvg knows is rewritten, for painting at `scale`.
Embedded embed_references(Document& document, const io::Source& source, const Sandbox& sandbox,
                          const CanDecode& can_decode, const Warn& warn, contour::Point scale = {1, 1});

}  // namespace kiln::svg
