#include "ops/io/flatten.hpp"

#include "ops/io/pixel_runs.hpp"
#include "ops/io/writer_filter.hpp"

#include <algorithm>
#include <limits>

namespace kiln::io {
namespace {

class FlatteningWriter final : public WriterFilter {
public:
  FlatteningWriter(const Colour& background, Format opaque, std::unique_ptr<Writer> writer,
                   std::function<void()> when_translucent)
      : WriterFilter(std::move(writer)),
        format_(std::move(opaque)),
        background_(samples_of(background, format_.working(format_.light, Alpha::none))),
        when_translucent_(std::move(when_translucent)) {}

  void write(std::size_t level, const ConstPixels& band) override {
    buffer_.resize(band.region.pixels() * format_.pixel_bytes());
    const auto flat = Pixels::packed(buffer_.data(), band.region, format_);
    const auto blend_run = [&](const PixelRun& run) {
      if (format_.type == SampleType::u8) return blend<std::uint8_t>(run.of(band), run.of(flat));
      if (format_.type == SampleType::u16) return blend<std::uint16_t>(run.of(band), run.of(flat));
      return blend<float>(run.of(band), run.of(flat));
    };
    for (const std::int64_t translucent : map_pixel_runs(band.region, blend_run)) translucent_ |= translucent > 0;
    next().write(level, flat);
  }

  void finish() override {
    next().finish();
    if (translucent_) when_translucent_();
  }

private:
  /// Returns how many pixels were not opaque.
  template <class Sample>
  std::int64_t blend(const ConstPixels& run, const Pixels& flat) const {
    constexpr bool is_float = std::is_floating_point_v<Sample>;
    constexpr float full = is_float ? 1 : std::numeric_limits<Sample>::max();
    // Filters leave an opaque float a rounding error short of 1.
    constexpr float opaque = is_float ? 0.9999f : full;
    const int colours = format_.colours;
    const auto* from = reinterpret_cast<const Sample*>(run.data);
    auto* to = reinterpret_cast<Sample*>(flat.data);
    std::int64_t translucent = 0;
    for (auto left = run.region.pixels(); left > 0; --left, from += colours + 1, to += colours) {
      if (from[colours] >= opaque) {
        to[0] = from[0];
        to[colours / 2] = from[colours / 2];
        to[colours - 1] = from[colours - 1];
        continue;
      }
      ++translucent;
      const float alpha = std::max(from[colours] / full, 0.0f);
      for (int c = 0; c < colours; ++c) {
        const float blended = from[c] * alpha + background_[c] * full * (1 - alpha);
        to[c] = static_cast<Sample>(is_float ? blended : std::clamp(blended + 0.5f, 0.0f, full));
      }
    }
    return translucent;
  }

  Format format_;
  std::array<float, 4> background_;
  std::function<void()> when_translucent_;
  std::vector<std::byte> buffer_;
  bool translucent_ = false;
};

}  // namespace

std::unique_ptr<Writer> flattening_onto(const Colour& background, const Format& opaque, std::unique_ptr<Writer> writer,
                                        std::function<void()> when_translucent) {
  return std::make_unique<FlatteningWriter>(background, opaque, std::move(writer), std::move(when_translucent));
}

}  // namespace kiln::io
