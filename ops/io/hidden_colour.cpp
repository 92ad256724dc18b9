#include "ops/io/hidden_colour.hpp"

#include "ops/io/pixel_runs.hpp"
#include "ops/io/writer_filter.hpp"

#include <kiln/engine/guessed_alpha.hpp>
#include <kiln/support/half.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

namespace kiln::io {
namespace {

/// In premultiplied floats, light without alpha is a glow that adds to what lies behind it. The engine keeps the
/// colour of a transparent pixel at 1/65536 of its value, so a glow is whatever is well above that.
constexpr float faintest_glow = 0x1p-12f;

struct HalfSample {
  std::uint16_t bits;
  explicit operator float() const { return half_to_float(bits); }
};

class HiddenColourEraser final : public WriterFilter {
public:
  HiddenColourEraser(const Metadata& metadata, std::unique_ptr<Writer> writer)
      : WriterFilter(std::move(writer)),
        came_premultiplied_(metadata.file.premultiplied_floats),
        alpha_is_guessed_(metadata.alpha_is_guessed) {}

  void write(std::size_t level, const ConstPixels& band) override {
    const ConstPixels clean = without_hidden_colour(band);
    if (erased_any_ && no_alpha_) refuse_as_alpha(*no_alpha_);
    next().write(level, clean);
  }

private:
  ConstPixels without_hidden_colour(const ConstPixels& band) {
    // clang-format off
    switch (band.format.type) {
      case SampleType::u8: return erased<std::uint8_t>(band);
      case SampleType::i8: return erased<std::int8_t>(band);
      case SampleType::u16: return erased<std::uint16_t>(band);
      case SampleType::i16: return erased<std::int16_t>(band);
      case SampleType::u32: return erased<std::uint32_t>(band);
      case SampleType::i32: return erased<std::int32_t>(band);
      case SampleType::f16: return erased<HalfSample>(band);
      case SampleType::f32: return erased<float>(band);
      case SampleType::f64: return erased<double>(band);
    }
    // clang-format on
    return band;
  }

  /// What a search of some pixels found.
  struct Findings {
    bool hides_colour = false;
    std::optional<float> no_alpha{};
  };

  /// The band itself if it hides nothing, or else a copy.
  template <class Sample>
  ConstPixels erased(const ConstPixels& band) {
    const auto search_run = [&](const PixelRun& run) { return search<Sample>(run.of(band), nullptr); };
    bool hides_colour = false;
    for (const Findings& found : map_pixel_runs(band.region, search_run)) {
      hides_colour = hides_colour || found.hides_colour;
      if (found.no_alpha) no_alpha_ = found.no_alpha;
    }
    if (!hides_colour) return band;

    erased_any_ = true;
    copy_.resize(band.region.pixels() * band.format.pixel_bytes());
    const auto clean = Pixels::packed(copy_.data(), band.region, band.format);
    map_pixel_runs(band.region, [&](const PixelRun& run) {
      const ConstPixels from = run.of(band);
      std::memcpy(run.of(clean).data, from.data, from.row_bytes());
      return search<Sample>(from, run.of(clean).data);
    });
    return clean;
  }

  /// Looks for hidden colour, and erases it from `copy` unless that is null.
  template <class Sample>
  Findings search(const ConstPixels& run, std::byte* copy) const {
    const auto colours = static_cast<std::size_t>(run.format.colours);
    const std::size_t count = run.region.pixels() * (colours + 1);
    const bool has_floats = !is_integer(run.format.type);
    const bool keeps_glow = came_premultiplied_ && has_floats && run.format.alpha == Alpha::premultiplied;
    const bool checks_alpha = alpha_is_guessed_ && has_floats;
    const auto* samples = reinterpret_cast<const Sample*>(run.data);
    Findings found;
    for (std::size_t first = 0; first < count; first += colours + 1) {
      const auto alpha = static_cast<float>(samples[first + colours]);
      if (checks_alpha && is_no_alpha(alpha)) found.no_alpha = alpha;
      if (alpha != 0) continue;

      const std::span colour{samples + first, colours};
      const auto is_zero = [](Sample sample) { return static_cast<float>(sample) == 0; };
      const auto glows = [](Sample sample) { return std::abs(static_cast<float>(sample)) > faintest_glow; };
      if (std::ranges::all_of(colour, is_zero) || (keeps_glow && std::ranges::any_of(colour, glows))) continue;
      found.hides_colour = true;
      if (copy != nullptr) std::memset(copy + first * sizeof(Sample), 0, colour.size_bytes());
    }
    return found;
  }

  bool came_premultiplied_, alpha_is_guessed_;
  bool erased_any_ = false;
  /// A value which shows that the last channel is no alpha, so that erasing would destroy data.
  std::optional<float> no_alpha_;
  std::vector<std::byte> copy_;
};

}  // namespace

std::unique_ptr<Writer> erasing_hidden_colour(const Metadata& metadata, std::unique_ptr<Writer> writer) {
  return std::make_unique<HiddenColourEraser>(metadata, std::move(writer));
}

}  // namespace kiln::io
