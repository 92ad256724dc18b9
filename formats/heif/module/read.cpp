#include "formats/heif/canvas.hpp"
#include "formats/heif/module/mosaic.hpp"
#include "formats/heif/module/thumbnail.hpp"
#include "formats/heif/module/tile.hpp"

#include <kiln/engine/parallel.hpp>
#include <kiln/formats/pixel_aspect.hpp>
#include <kiln/formats/whole_image.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <utility>

namespace kiln::io::heif {
namespace {

void take_pixel_aspect(const Item& item, Metadata& metadata) {
  const auto aspect = item.property("pasp");
  if (!aspect) return;
  Fields fields{*aspect};
  const auto width = static_cast<double>(fields.number(4)), height = static_cast<double>(fields.number(4));
  if (height > 0) set_pixel_aspect(metadata, width / height);
}

class HeicReader final : public WholeImageReader {
public:
  explicit HeicReader(const LoadRequest& request)
      : file_(request.source), item_(chosen_picture(file_, request)), picture_(picture_of(file_, item_)) {
    if (file_.has_sequence()) request.warn("only its still picture is read, and not its sequence of frames");
    info_ = described(picture_.colour.framing, picture_.colour.coding, picture_.kind_of_alpha, request);
    take_pixel_aspect(item_, info_.metadata);
    add_metadata(file_, item_, info_);
    if (request.params.has("embedded-thumbnail")) prefer_thumbnail(request.params.integer("embedded-thumbnail"));
    matrix_ = rgb_matrix_of(picture_.colour.coding, request.params);
  }

  FileContents contents() const override { return {.unread = beside_picture(file_)}; }

private:
  void prefer_thumbnail(std::int64_t least_side) {
    std::optional<Picture> thumbnail = thumbnail_of(file_, item_, picture_, least_side);
    if (!thumbnail) return;
    picture_ = *std::move(thumbnail);
    const Region& kept = picture_.colour.framing.kept();
    if (auto& resolution = info_.metadata.resolution) {
      for (double& density : *resolution) density *= static_cast<double>(kept.width) / info_.bounds.width;
    }
    info_.bounds = {.width = kept.width, .height = kept.height};
  }

  ConstPixels decode() override {
    const Coding& coding = picture_.colour.coding;
    bytes_ = std::make_unique_for_overwrite<std::byte[]>(info_.bounds.pixels() * info_.format.pixel_bytes());
    const auto pixels = Pixels::packed(bytes_.get(), info_.bounds, info_.format);
    const Canvas canvas{pixels, coding.bits};
    for_each_tile(picture_.colour, [&](const Planes& planes, const Region& part) {
      canvas.paint_colour(planes, part, matrix_, coding.is_full_range);
    });
    if (picture_.alpha) {
      for_each_tile(*picture_.alpha,
                    [&](const Planes& planes, const Region& part) { canvas.paint_alpha(planes, part); });
    }
    canvas.finish();
    return pixels;
  }

  /// Decodes the tiles that the crop leaves something of, on all threads, and tells what they cover on the canvas.
  void for_each_tile(const Mosaic& mosaic, const std::function<void(const Planes&, const Region&)>& paint) const {
    parallel_for(mosaic.tiles.size(), [&](std::size_t index) {
      Region place = mosaic.place_of(static_cast<std::int64_t>(index));
      place.x -= mosaic.framing.kept().x;
      place.y -= mosaic.framing.kept().y;
      const Region part = intersection(place, info_.bounds);
      if (part.empty()) return;
      const DecodedTile tile{file_, *mosaic.tiles[index], place.x - mosaic.window.x, place.y - mosaic.window.y};
      paint(tile.planes(), part);
    });
  }

  Container file_;
  const Item& item_;
  Picture picture_;
  RgbMatrix matrix_{};
  std::unique_ptr<std::byte[]> bytes_;
};

const RegisterFileFormat heic_codec{{
    .name = "HEIC",
    .open = [](const LoadRequest& request) -> std::unique_ptr<Reader> { return std::make_unique<HeicReader>(request); },
}};

}  // namespace
}  // namespace kiln::io::heif
