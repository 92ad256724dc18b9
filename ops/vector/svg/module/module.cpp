// Paints a drawing with librsvg, as ops/vector/svg/librsvg/module.hpp describes.

#include "ops/vector/svg/module/handle.hpp"
#include "ops/vector/svg/module/tiling.hpp"

#include <fmt/format.h>
#include <kiln/engine/cancellation.hpp>
#include <kiln/engine/file_format.hpp>
#include <kiln/formats/decoder_pool.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <condition_variable>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace kiln::svg {
namespace {

using contour::Affine;
using contour::Point;

/// Cairo's pixel is a 32-bit word with alpha in its highest byte.
const Format cairo_format{
    .alpha = Alpha::premultiplied,
    .light = Light::encoded,
    .type = SampleType::u8,
    .order = std::endian::native == std::endian::little ? ChannelOrder::bgra : ChannelOrder::argb};

/// Cairo's coordinates have 23 bits before the point, and its surfaces at most 32767 pixels a side.
constexpr double longest_page = 1 << 22, longest_surface = 32767, largest_surface = 1 << 28;
/// FreeType's limit, in pixels. Larger letters may be left out.
constexpr double largest_font = 65535;

Point pair_in(const Params& params, std::string_view name) {
  return {params.numbers(name)[0], params.numbers(name)[1]};
}

/// A lock that several threads may hold. GCC 12's `std::counting_semaphore` can leave a waiting thread asleep.
class Semaphore {
public:
  explicit Semaphore(int holders) : vacancies_(holders) {}

  void lock() {
    std::unique_lock lock{mutex_};
    vacated_.wait(lock, [&] { return vacancies_ > 0; });
    --vacancies_;
  }
  void unlock() {
    const std::scoped_lock lock{mutex_};
    ++vacancies_;
    vacated_.notify_one();
  }

private:
  std::mutex mutex_;
  std::condition_variable vacated_;
  int vacancies_;
};

/// A reader that only has the bounds of a drawing's paint.
class Measurement final : public Reader {
public:
  explicit Measurement(const LoadRequest& request) {
    const Point corner = Handle{*request.source, pair_in(request.params, "page")}.painted_corner();
    const auto whole = [](double side) { return static_cast<std::int64_t>(std::fmin(std::ceil(side), Region::limit)); };
    info_ = {{.width = whole(corner.x), .height = whole(corner.y)}, cairo_format};
  }

  const ImageInfo& info() const override { return info_; }
  void read(const Pixels& /*band*/) override { throw Error("no size was given to paint at"); }

private:
  ImageInfo info_;
};

/// Paints tiles on all threads, each with a Handle of its own. The tiles depend only on the drawing and its size, so a
/// pixel is the same whatever part is asked for.
class TileReader final : public Reader {
public:
  explicit TileReader(const LoadRequest& request)
      : params_(request.params),
        page_(pair_in(params_, "page")),
        scale_(pair_in(params_, "scale")),
        offset_(pair_in(params_, "offset")),
        info_{{.width = static_cast<std::int64_t>(pair_in(params_, "size").x),
               .height = static_cast<std::int64_t>(pair_in(params_, "size").y)},
              cairo_format},
        across_(info_.bounds.width, offset_.x, page_.x * scale_.x, margin(), widest_tile),
        down_(info_.bounds.height, offset_.y, page_.y * scale_.y, margin(), tile_pixels() / across_.viewport()),
        handles_([source = request.source, page = page_] { return std::make_unique<Handle>(*source, page); }),
        users_(static_cast<int>(std::max(memory_for_handles / params_.number("bytes"), 1.0))) {}

  const ImageInfo& info() const override { return info_; }

  /// A size that cannot be painted is no fault until it is read, since a `resize` may follow. Its tiles are small, so
  /// that the refusal comes before any large allocation.
  std::optional<std::array<std::int64_t, 3>> tile_size() const override {
    if (!refusal().empty()) return {{1, 1, 1}};
    return {{across_.tile(), down_.tile(), 1}};
  }

  void read(const Pixels& band) override {
    if (!refusal().empty()) throw Error(refusal());
    const Region& all = band.region;
    for (std::int64_t y = all.y; y < all.bottom(); y += down_.tile()) {
      for (std::int64_t x = all.x; x < all.right(); x += across_.tile()) {
        const std::scoped_lock admitted{users_};
        throw_if_cancelled();
        const Pixels tile = band.part(intersection(all, {x, y, 0, across_.tile(), down_.tile()}));
        handles_.use([&](Handle& handle) { paint(tile, handle); });
      }
    }
  }

private:
  /// Tiles are wide and low, since files are written in whole rows.
  static constexpr double widest_tile = 1 << 14;
  static constexpr double memory_for_handles = 1 << 30;

  /// librsvg goes through the whole drawing for each tile. So a larger drawing has larger tiles, and that work stays in
  /// proportion to the pixels.
  double tile_pixels() const { return std::clamp<double>(params_.number("bytes"), 1 << 22, 1 << 26); }

  double margin() const {
    // Lighting and convolution count their kernels in pixels, and blurs round theirs up.
    constexpr double spare = 16;
    constexpr double whole_page = std::numeric_limits<double>::infinity();
    if (!params_.has("root-transform")) return whole_page;
    if (!params_.boolean("filtered")) return 0;
    if (!params_.has("filter-reach")) return whole_page;
    return params_.number("filter-reach") * std::max(scale_.x, scale_.y) + spare;
  }

  /// Why it cannot be painted at this size, if so.
  std::string refusal() const {
    const double side = std::max(page_.x * scale_.x, page_.y * scale_.y);
    if (side > longest_page) {
      return fmt::format("librsvg can paint at most {} pixels a side; choose a smaller size", longest_page);
    }
    if (params_.number("largest-font") * std::max(scale_.x, scale_.y) > largest_font) {
      return "librsvg can paint letters of at most 65535 pixels; choose a smaller size, or convert the text to paths";
    }
    // Cairo paints nothing of a pattern farther than this from its origin.
    if (params_.boolean("patterned") && side > longest_surface) {
      return "librsvg can paint a drawing with a pattern at most 32767 pixels a side; choose a smaller size";
    }
    const double width = across_.viewport(), height = down_.viewport();
    if (std::max(width, height) <= longest_surface && width * height <= largest_surface) return {};
    return fmt::format(
        "because of {}, librsvg must paint {} by {} pixels at once, and the limit is 32767 a side and 2^28 in all; "
        "choose a smaller size",
        params_.has("root-transform") ? "its filters" : "the CSS transform of its root", width, height);
  }

  void paint(const Pixels& tile, Handle& handle) const {
    const Point zoom{across_.zoom(), down_.zoom()};
    Point start = offset_;
    if (params_.has("root-transform")) {
      start = {across_.viewport_start(tile.region.x), down_.viewport_start(tile.region.y)};
      const Point shift = offset_ - start;
      const std::vector<double>& own = params_.numbers("root-transform");
      handle.set_root_transform(Affine::scaling(zoom) * Affine::translation({shift.x / scale_.x, shift.y / scale_.y}) *
                                Affine{own[0], own[1], own[2], own[3], own[4], own[5]});
    }
    const Point corner{static_cast<double>(tile.region.x), static_cast<double>(tile.region.y)};
    handle.paint(tile, Affine::translation(start - corner) * Affine::scaling({scale_.x / zoom.x, scale_.y / zoom.y}));
  }

  Params params_;
  Point page_, scale_, offset_;
  ImageInfo info_;
  AxisTiling across_, down_;
  io::DecoderPool<Handle> handles_;
  /// A heavy drawing is held by fewer threads.
  Semaphore users_;
};

std::unique_ptr<Reader> open_drawing(const LoadRequest& request) {
  if (request.params.has("size")) return std::make_unique<TileReader>(request);
  return std::make_unique<Measurement>(request);
}

const RegisterFileFormat librsvg_format{{.name = "librsvg", .open = open_drawing}};

}  // namespace
}  // namespace kiln::svg
