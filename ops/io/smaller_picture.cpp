#include "ops/io/smaller_picture.hpp"

#include <kiln/formats/params.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

namespace kiln::io {
namespace {

using resample::SmallerPicture;

bool offers(const FileFormat& format, const Param& way) {
  return std::ranges::any_of(format.load_params, [&](const Param& param) {
    return param.name == way.name && param.type == way.type && param.choices == way.choices;
  });
}

/// A decoder averages encoded values over blocks, so it must leave the filter at least a halving to do.
std::optional<SmallerPicture> shrunk_picture(Expansion& node, const LoadAgain& again, double reduction) {
  for (const int divisor : {8, 4, 2}) {
    if (reduction < 2 * divisor) continue;
    const auto both = static_cast<double>(divisor);
    return SmallerPicture{again(node, {{"shrink", std::to_string(divisor)}}), {both, both}};
  }
  return std::nullopt;
}

/// A thumbnail has been filtered and compressed, so it gives a sharp result only if it is reduced some more.
std::optional<SmallerPicture> thumbnail_picture(Expansion& node, const LoadAgain& again, const Region& stored,
                                                double reduction) {
  constexpr double least_reduction = 1.25;
  if (reduction <= least_reduction) return std::nullopt;
  const auto width = static_cast<double>(stored.width), height = static_cast<double>(stored.height);
  const double least_side = std::max(std::round(std::max(width, height) / reduction * least_reduction), 1.0);
  const Wire thumbnail = again(node, {{"embedded-thumbnail", least_side}});
  const Region& bounds = thumbnail.bounds();
  if (bounds == stored) return std::nullopt;
  return SmallerPicture{thumbnail,
                        {width / static_cast<double>(bounds.width), height / static_cast<double>(bounds.height)}};
}

}  // namespace

resample::SmallerDecoder smaller_decoder(const FileFormat& format, const Params& load, const Region& stored,
                                         const LoadAgain& again) {
  if (offers(format, shrink_param) && load.text("shrink") == "1") {
    return [=](Expansion& node, double reduction) { return shrunk_picture(node, again, reduction); };
  }
  if (offers(format, thumbnail_param) && !load.has("embedded-thumbnail")) {
    return [=](Expansion& node, double reduction) { return thumbnail_picture(node, again, stored, reduction); };
  }
  return nullptr;
}

}  // namespace kiln::io
