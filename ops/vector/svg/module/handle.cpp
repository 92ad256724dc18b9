#include "ops/vector/svg/module/handle.hpp"

#include "ops/vector/svg/module/quiet_log.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

namespace kiln::svg {
namespace {

using lettering::Owned;

/// Calls a function of librsvg whose last argument takes its error.
template <class Function, class... Arguments>
auto checked(Function function, Arguments... arguments) {
  const QuietLog quiet;
  GError* failure = nullptr;
  const auto result = function(arguments..., &failure);
  const Owned<GError, g_error_free> owned{failure};
  if (result == decltype(result){})
    throw Error(fmt::format("librsvg: {}", failure != nullptr ? trimmed(failure->message) : "it has failed"));
  return result;
}

RsvgHandle* parsed(ByteSource& source) {
  std::vector<std::byte> text(source.size());
  source.read(0, text);
  const Owned<GInputStream> stream{g_memory_input_stream_new_from_data(text.data(), std::ssize(text), nullptr)};
  // The parser's limits would refuse an embedded photo. The text has no entities, and its size has been checked.
  return checked(rsvg_handle_new_from_stream_sync, static_cast<GInputStream*>(stream), nullptr,
                 RSVG_HANDLE_FLAG_UNLIMITED, nullptr);
}

}  // namespace

Handle::Handle(ByteSource& source, contour::Point page) : handle_(parsed(source)), viewport_{0, 0, page.x, page.y} {
  constexpr double css_pixels_per_inch = 96;
  rsvg_handle_set_dpi(handle_, css_pixels_per_inch);
}

contour::Point Handle::painted_corner() {
  // Strokes count only towards the first box, and images only towards the second.
  RsvgRectangle ink{}, shapes{};
  checked(rsvg_handle_get_geometry_for_layer, static_cast<RsvgHandle*>(handle_), nullptr, &viewport_, &ink, &shapes);
  return {std::max({ink.x + ink.width, shapes.x + shapes.width, 0.0}),
          std::max({ink.y + ink.height, shapes.y + shapes.height, 0.0})};
}

void Handle::set_root_transform(const contour::Affine& transform) {
  // Styling the whole drawing again takes time.
  if (std::exchange(root_transform_, transform).entries() == transform.entries()) return;
  // librsvg 2.54 rejects a transform that is marked as important.
  const std::string css = fmt::format(":root {{ transform: matrix({}) }}", fmt::join(transform.entries(), ","));
  checked(rsvg_handle_set_stylesheet, static_cast<RsvgHandle*>(handle_), reinterpret_cast<const guint8*>(css.data()),
          css.size());
}

void Handle::paint(const Pixels& pixels, const contour::Affine& transform) {
  const Region& region = pixels.region;
  // The surface has memory of its own, since the rows of a very wide picture lie farther apart than Cairo can count.
  const Owned<cairo_surface_t, cairo_surface_destroy> surface{
      cairo_image_surface_create(CAIRO_FORMAT_ARGB32, static_cast<int>(region.width), static_cast<int>(region.height))};
  const Owned<cairo_t, cairo_destroy> cairo{cairo_create(surface)};
  const cairo_matrix_t matrix{transform.a, transform.b, transform.c, transform.d, transform.e, transform.f};
  cairo_set_matrix(cairo, &matrix);
  const auto require_success = [&] {
    const cairo_status_t status = cairo_status(cairo);
    if (status != CAIRO_STATUS_SUCCESS) throw Error(fmt::format("Cairo: {}", cairo_status_to_string(status)));
  };
  require_success();
  checked(rsvg_handle_render_document, static_cast<RsvgHandle*>(handle_), static_cast<cairo_t*>(cairo), &viewport_);
  require_success();

  cairo_surface_flush(surface);
  const unsigned char* rows = cairo_image_surface_get_data(surface);
  for (std::int64_t y = 0; y < region.height; ++y) {
    std::memcpy(pixels.row(region.y + y), rows + y * cairo_image_surface_get_stride(surface), pixels.row_bytes());
  }
}

}  // namespace kiln::svg
