#include "formats/palette/clustering.hpp"

#include "formats/palette/nearest_colour.hpp"

#include <kiln/engine/cancellation.hpp>

#include <algorithm>
#include <span>

namespace kiln::io {
namespace {

/// The sums over the bins that are to share a colour.
struct Cluster {
  void add(const ColourBin& bin) {
    sum += bin.mean * bin.pixels;
    pixels += bin.pixels;
    if (bin.commonest.is_opaque()) opaque_pixels += bin.pixels;
    if (bin.commonest_pixels <= commonest_pixels) return;
    commonest = bin.commonest;
    commonest_pixels = bin.commonest_pixels;
  }

  ColourPoint mean() const { return sum / pixels; }

  PaletteColour mean_colour(bool is_opaque) const {
    PaletteColour colour = colour_at(mean());
    if (is_opaque) colour.alpha = 255;
    return colour;
  }

  ColourPoint sum{};
  float pixels = 0, opaque_pixels = 0;
  PaletteColour commonest{};
  float commonest_pixels = 0;
};

/// Bins that lie together, and the axis along which they vary most.
struct BinGroup {
  explicit BinGroup(std::span<ColourBin> members) : bins(members) {
    for (const ColourBin& bin : bins) cluster.add(bin);
    const ColourPoint mean = cluster.mean();
    ColourPoint squares{};
    for (const ColourBin& bin : bins) squares += (bin.mean - mean) * (bin.mean - mean) * bin.pixels;
    for (int each = 1; each < 4; ++each) axis = squares[each] > squares[axis] ? each : axis;
    squared_error = squares[axis];
  }

  std::span<ColourBin> bins;
  Cluster cluster;
  int axis = 0;
  /// Along that axis. It is 0 if the group cannot be split.
  float squared_error = 0;
};

/// Cuts the group with the greatest error at its mean, until there are `count`.
std::vector<BinGroup> split_into_groups(std::span<ColourBin> bins, int count) {
  std::vector groups{BinGroup{bins}};
  while (std::ssize(groups) < count) {
    BinGroup& worst = *std::ranges::max_element(groups, {}, &BinGroup::squared_error);
    if (worst.squared_error == 0) break;
    const float middle = worst.cluster.mean()[worst.axis];
    const auto is_below = [&](const ColourBin& bin) { return bin.mean[worst.axis] < middle; };
    const auto below = std::partition(worst.bins.begin(), worst.bins.end(), is_below) - worst.bins.begin();
    const std::span<ColourBin> lower = worst.bins.first(below), upper = worst.bins.subspan(below);
    if (lower.empty() || upper.empty()) {
      worst.squared_error = 0;
    } else {
      worst = BinGroup{lower};
      groups.emplace_back(upper);
    }
  }
  return groups;
}

/// A colour is opaque if most of its pixels are, and at least one is if any pixel is.
Palette colours_of_groups(const std::vector<BinGroup>& groups) {
  const auto opaque_pixels = [](const BinGroup& group) { return group.cluster.opaque_pixels; };
  const float most = opaque_pixels(*std::ranges::max_element(groups, {}, opaque_pixels));
  Palette palette;
  for (const BinGroup& group : groups) {
    const float opaque = opaque_pixels(group);
    palette.push_back(group.cluster.mean_colour(2 * opaque >= group.cluster.pixels || (most > 0 && opaque == most)));
  }
  return palette;
}

/// The colour that is to take the place of `before`. That of a large flat area, such as a white background, is kept
/// exactly: the mean would tint it, and dithering would speckle it.
PaletteColour refined_colour(PaletteColour before, const Cluster& cluster, float all_pixels) {
  constexpr float flat_share_of_cluster = 0.25f, flat_share_of_picture = 0.001f;
  if (cluster.pixels == 0 || before.alpha == 0) return before;
  const bool is_flat =
      cluster.commonest_pixels >= std::max(flat_share_of_cluster * cluster.pixels, flat_share_of_picture * all_pixels);
  if (is_flat && (cluster.commonest.is_opaque() || !before.is_opaque())) return cluster.commonest;
  return cluster.mean_colour(before.is_opaque());
}

}  // namespace

Palette palette_for(std::vector<ColourBin> bins, int colours, bool with_transparent) {
  const std::vector<BinGroup> groups = split_into_groups(bins, with_transparent ? colours - 1 : colours);
  Palette palette = colours_of_groups(groups);
  if (with_transparent) palette.emplace_back();

  std::vector<int> index_of_bin(bins.size());
  float all_pixels = 0;
  for (int index = 0; index < std::ssize(groups); ++index) {
    const BinGroup& group = groups[index];
    std::fill_n(&index_of_bin[group.bins.data() - bins.data()], group.bins.size(), index);
    all_pixels += group.cluster.pixels;
  }

  constexpr int most_rounds = 8;
  for (int round = 0; round < most_rounds; ++round) {
    throw_if_cancelled();
    const NearestColour nearest{palette};
    std::vector<Cluster> clusters(palette.size());
    for (std::size_t i = 0; i < bins.size(); ++i) {
      index_of_bin[i] = nearest.find(bins[i].mean, bins[i].commonest.is_opaque(), index_of_bin[i]);
      clusters[index_of_bin[i]].add(bins[i]);
    }
    const Palette before = palette;
    for (std::size_t i = 0; i < palette.size(); ++i) palette[i] = refined_colour(before[i], clusters[i], all_pixels);
    if (palette == before) break;
  }
  return palette;
}

}  // namespace kiln::io
