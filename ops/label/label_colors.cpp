#include "kernels/label_colors.hpp"

#include <fmt/format.h>
#include <kiln/engine/op.hpp>

#include <algorithm>
#include <bit>

namespace kiln {
namespace {

/// The colours of labels. Hue, brightness and paleness each go round their range by an irrational share of it from one
/// label to the next. So labels with close numbers, which tend to be neighbours, are far apart in colour.
struct LabelPalette {
  /// The fractions of the golden ratio, of the root of 2 and of the root of 3, times 2^32. They are odd, so every bit
  /// of a label counts. The fourth only fills a kernel's `uint4`.
  static constexpr std::array<std::uint32_t, 4> factors{0x9e3779b9, 0x6a09e667, 0xbb67ae85, 0};
  /// The least byte of a colour's strongest channel, and the most 256ths of that which its weakest has.
  static constexpr int darkest = 140, palest = 150;

  /// As encoded sRGB with alpha. Every channel is a whole number of 255ths.
  static std::array<float, 4> colour_of(std::uint32_t label) {
    const auto spread = [&](std::uint32_t factor, std::uint64_t count) {
      return static_cast<int>(static_cast<std::uint32_t>(label * factor) * count >> 32U);
    };
    const int hue = spread(factors[0], 6 * 256UL), high = 255 - spread(factors[1], 256 - darkest);
    const int low = high * spread(factors[2], palest) / 256;
    // This is the usual way from HSV to RGB, with 256 hues in each sixth of the circle.
    const auto channel = [&](int sixths) {
      const int phase = (hue + sixths * 256) % (6 * 256);
      const int byte = high - (high - low) * std::clamp(std::min(phase, 4 * 256 - phase), 0, 256) / 256;
      return static_cast<float>(byte) * (1.0f / 255);
    };
    return {channel(5), channel(3), channel(1), 1};
  }
};

class LabelColors final : public AreaOp {
public:
  static constexpr OpInfo info{
      .name = "label-colors", .summary = "Gives each label a colour of its own, for viewing.", .discontinuous = true};
  static constexpr Param params[]{
      {.name = "background",
       .type = ParamType::colour,
       .initial = "black",
       .example = "transparent",
       .doc = "The colour of label 0. With transparent, the result can lie over an image."}};

  static Wire expand(Expansion& node) {
    Wire labels = node.input();
    const Format stored = labels.format();
    if (!stored.is_data() || stored.colours != 1) {
      throw Error(fmt::format("labels are one channel of data, and the input is {}; use `load labels=true`",
                              to_string(stored)));
    }
    // Doubles are what 64-bit integers are read as, and those of labels are not negative.
    const bool is_unsigned = stored.type == SampleType::u32 || stored.type == SampleType::f64;
    const Format words{.colours = 1, .light = Light::data, .type = is_unsigned ? SampleType::u32 : SampleType::i32};
    if (stored != words) labels = node.add_copy(labels, words, labels.bounds());
    return node.add_area<LabelColors>(labels, node.params().colour("background"));
  }

  LabelColors(Wire labels, const Colour& background)
      : labels_(std::move(labels)),
        background_(samples_of(background, Format::rgba8().working(Light::encoded, Alpha::straight))) {}

  AreaLayout layout() const override {
    Metadata metadata = labels_.metadata();
    metadata.file_type = SampleType::u8;
    metadata.labels = false;
    return {.inputs = {{labels_, labels_.format()}},
            .outputs = {{labels_.bounds(), background_[3] < 1 ? Format::rgba8() : Format::rgb8(), metadata}},
            .work = 4,
            .integers_as_bits = true};
  }

  void process(Job& job) const override {
    const ConstFloats& in = job.input();
    const Floats& out = job.output();
    // Labels come in long runs, and each run's colour is worked out once.
    std::uint32_t last = 0;
    std::array<float, 4> colour = background_;
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      float* to = out.row(y);
      for (const float bits : std::span{in.row(y), in.row_floats()}) {
        const auto label = std::bit_cast<std::uint32_t>(bits);
        if (label != last) colour = label == 0 ? background_ : LabelPalette::colour_of(label);
        last = label;
        to = out.channels == 4 ? std::copy_n(colour.begin(), 4, to) : std::copy_n(colour.begin(), 3, to);
      }
    }
  }

  void cl_process(ClJob& job) const override {
    const Region part = job.region();
    job.launch(
        {.source = kernels::label_colors, .kernel = "label_colors", .items = {part.width, part.height, part.depth}},
        {LabelPalette::factors, LabelPalette::darkest, LabelPalette::palest, background_});
  }

private:
  Wire labels_;
  std::array<float, 4> background_;
};

const RegisterOp<LabelColors> label_colors_op;

}  // namespace
}  // namespace kiln
