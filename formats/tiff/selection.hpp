#pragma once

#include "formats/tiff/description.hpp"
#include "formats/tiff/index.hpp"

#include <kiln/engine/params.hpp>

namespace kiln::io {

/// The planes of a file that the parameters of `load` ask for, at their full size.
struct TiffSelection {
  struct Slice {
    TiffImage image;
    /// As in `TiffPlane`.
    std::uint64_t following = 0;
  };

  TiffSelection(const TiffSource& source, const TiffIndex& index, const Params& load, const Warn& warn);

  std::vector<Slice> slices;
  StackDialect dialect = StackDialect::none;
  StackDescription stack;
  /// The page whose tags hold for all of a described stack, where the others say nothing.
  std::optional<std::uint64_t> describing_page;
  /// The file has several planes, whether or not they are all among the slices. False for a page on its own.
  bool in_stack = false;
  /// The planes that are not among the slices, as "its other 2 channels".
  std::vector<std::string> unread;

private:
  void describe(const TiffSource& source, const TiffIndex& index, const std::optional<TiffImage>& page,
                const Warn& warn);
  void select_planes(const TiffSource& source, const TiffIndex& index, const Params& load, const Warn& warn);
  void leave_out(std::int64_t count, std::string_view thing);
};

}  // namespace kiln::io
