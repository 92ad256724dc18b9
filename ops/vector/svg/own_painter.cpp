#include "ops/vector/raster/rasteriser.hpp"
#include "ops/vector/svg/painter.hpp"
#include "ops/vector/svg/reader.hpp"

#include <kiln/engine/deferred.hpp>
#include <kiln/support/file_errors.hpp>

#include <memory>
#include <optional>
#include <utility>

namespace kiln::svg {

Painter own_painter(const io::Source& source, const Format& format) {
  // A page may take a gigabyte, and is seldom painted twice. So the first painting uses it up, and any other reads the
  // file again.
  const auto unused = std::make_shared<std::optional<Page>>(read_page(source.open(), format));
  const auto take_page = [unused, source, format] {
    std::optional<Page> page = std::exchange(*unused, std::nullopt);
    return page ? std::move(*page) : read_page(source.open(), format);
  };
  const auto paint = [take_page, format, name = source.name()](Expansion& node, const contour::Affine& transform,
                                                               const Region& bounds) {
    const ImageInfo output{bounds, format};
    return add_deferred(node, output, true, [=] {
      return naming(name, [&] {
        Page page = take_page();
        page.transform(transform);
        return std::make_shared<const contour::Rasteriser>(std::move(page.drawing), bounds, output, std::nullopt);
      });
    });
  };
  return {(*unused)->size, paint};
}

}  // namespace kiln::svg
