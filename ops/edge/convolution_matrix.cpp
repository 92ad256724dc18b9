#include "kernels/convolution_matrix.hpp"

#include "ops/edge/channel_pattern.hpp"
#include "ops/edge/white.hpp"

#include <kiln/engine/op.hpp>
#include <kiln/engine/vectorised.hpp>

#include <cmath>
#include <utility>

namespace kiln::edge {
namespace {

/// Also the Cell of kernels/convolution_matrix.cl.
struct Cell {
  std::int32_t dx = 0, dy = 0;
  float weight = 0;
};

/// The weights that are not zero, already divided.
struct Matrix {
  std::vector<Cell> cells;
  float offset = 0;
  /// Of the weights, and of their magnitudes.
  double sum = 0, magnitude = 0;
  int reach = 0;

  /// Of the result, given that of the input. Only a filter that keeps the range of flat areas overshoots it; any
  /// other makes new numbers.
  double overshoot(double before) const {
    constexpr double about = 0.01;
    return std::abs(std::abs(sum) - 1) > about ? before : before * magnitude + (magnitude - std::abs(sum)) / 2;
  }
};

Matrix matrix_of(const Params& params, double white) {
  const auto weight_at = [&](int cell) {
    return params.number(std::string{static_cast<char>('a' + cell % 5), static_cast<char>('1' + cell / 5)});
  };
  double sum = 0, magnitude = 0;
  for (int cell = 0; cell < 25; ++cell) {
    sum += weight_at(cell);
    magnitude += std::abs(weight_at(cell));
  }
  double divisor = params.number("divisor"), offset = params.number("offset");
  if (params.boolean("normalize")) {
    // Decimals such as 0.1, 0.2 and -0.3 cancel only to within rounding.
    const bool cancels = std::abs(sum) <= 1e-12 * magnitude;
    divisor = cancels ? 1 : std::abs(sum);
    offset = cancels ? 0.5 : sum < 0 ? 1 : 0;
  }
  if (!std::isfinite(static_cast<float>(magnitude / divisor)))
    throw Error("the weights are too large for their divisor");

  Matrix matrix{
      .offset = static_cast<float>(offset * white), .sum = sum / divisor, .magnitude = std::abs(magnitude / divisor)};
  for (int cell = 0; cell < 25; ++cell) {
    const Cell scaled{cell % 5 - 2, cell / 5 - 2, static_cast<float>(weight_at(cell) / divisor)};
    if (scaled.weight == 0) continue;
    matrix.cells.push_back(scaled);
    matrix.reach = std::max({matrix.reach, std::abs(scaled.dx), std::abs(scaled.dy)});
  }
  return matrix;
}

/// Gives every channel of a pixel its alpha.
template <int Channels>
void spread_alpha(const float* pixels, float* alphas, std::size_t count) {
  for (std::size_t i = 0; i < count; i += Channels) std::fill_n(alphas + i, Channels, pixels[i + Channels - 1]);
}

class MatrixFilter final : public AreaOp {
public:
  /// `changed` has a bit for each channel that is not just copied.
  MatrixFilter(Reading input, Matrix matrix, int changed, bool by_alpha)
      : input_(std::move(input)), matrix_(std::move(matrix)), changed_(changed), by_alpha_(by_alpha) {}

  AreaLayout layout() const override {
    Metadata metadata = input_.wire.metadata();
    metadata.overshoot = matrix_.overshoot(metadata.overshoot);
    return {.inputs = {input_},
            .outputs = {{input_.wire.bounds(), input_.format, metadata}},
            .work = 1 + (by_alpha_ ? 4.0 : 1.0) * static_cast<double>(matrix_.cells.size())};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    return output.grown(matrix_.reach, matrix_.reach);
  }

  void process(Job& job) const override { by_alpha_ ? filter<true>(job, alphas_of(job)) : filter<false>(job, {}); }

  void cl_process(ClJob& job) const override {
    const Region out = job.region();
    job.launch({.source = kernels::convolution_matrix,
                .kernel = "convolution_matrix",
                .items = {out.width, out.height, out.depth}},
               {job.table(std::as_bytes(std::span{matrix_.cells})), static_cast<std::int32_t>(matrix_.cells.size()),
                static_cast<float>(matrix_.magnitude), matrix_.offset, changed_, by_alpha_ ? 1 : 0});
  }

private:
  static ConstFloats alphas_of(Job& job) {
    const ConstFloats& in = job.input();
    const std::size_t row = in.row_floats();
    float* alphas = job.scratch(row * in.region.height).data();
    for (std::int64_t y = 0; y < in.region.height; ++y) {
      (in.channels == 2 ? spread_alpha<2> : spread_alpha<4>)(in.row(in.region.y + y), alphas + y * row, row);
    }
    return {alphas, in.region, in.channels, static_cast<std::ptrdiff_t>(row)};
  }

  template <bool ByAlpha>
  void filter(Job& job, const ConstFloats& alphas) const {
    const ConstFloats& in = job.input();
    const Floats& out = job.output();
    const ChannelPattern is_alpha{out.channels, [&](int channel) { return channel == input_.format.colours; }};
    const ChannelPattern is_changed{out.channels, [&](int channel) { return (changed_ >> channel & 1) != 0; }};
    const auto magnitude = static_cast<float>(matrix_.magnitude);
    vectorised(job.simd(), [&]<class F>() {
      for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
        const float *from = in.at(out.region.x, y), *alpha_from = ByAlpha ? alphas.at(out.region.x, y) : nullptr;
        float* to = out.row(y);
        for_each_vector<F>(out.row_floats(), [&](std::size_t i, std::size_t n) {
          F sum, alpha_sum, coverage;
          for (const Cell& cell : matrix_.cells) {
            const float* across = from + i + cell.dx * in.channels;
            F weight = cell.weight;
            if constexpr (ByAlpha) {
              weight *= F::load(alpha_from + (across - from) + cell.dy * alphas.row_stride, n);
              alpha_sum += weight;
              coverage += abs(weight);
            }
            sum += weight * F::load(across + cell.dy * in.row_stride, n);
          }
          if constexpr (ByAlpha) {
            sum = where(is_alpha.at<F>(i), alpha_sum, where(coverage > 0, sum / coverage * magnitude, 0));
          }
          where(is_changed.at<F>(i), sum + matrix_.offset, F::load(from + i, n)).store(to + i, n);
        });
      }
    });
  }

  Reading input_;
  Matrix matrix_;
  std::int32_t changed_;
  bool by_alpha_;
};

constexpr Param weight_param(std::string_view name, std::string_view doc, double initial = 0) {
  return {.name = name, .initial = initial, .example = 0.5, .doc = doc};
}

constexpr Param switch_param(std::string_view name, std::string_view doc) {
  return {.name = name, .type = ParamType::boolean, .initial = true, .doc = doc};
}

struct ConvolutionMatrix {
  static constexpr OpInfo info{.name = "convolution-matrix",
                               .summary = "Gives each pixel a weighted sum of the 5x5 around it."};
  // clang-format off
  static constexpr Param params[]{
      weight_param("a1", "The weight of the pixel two left and two up."),
      weight_param("a2", "The weight of the pixel two left and one up."),
      weight_param("a3", "The weight of the pixel two left."),
      weight_param("a4", "The weight of the pixel two left and one down."),
      weight_param("a5", "The weight of the pixel two left and two down."),
      weight_param("b1", "The weight of the pixel one left and two up."),
      weight_param("b2", "The weight of the pixel one left and one up."),
      weight_param("b3", "The weight of the pixel one left."),
      weight_param("b4", "The weight of the pixel one left and one down."),
      weight_param("b5", "The weight of the pixel one left and two down."),
      weight_param("c1", "The weight of the pixel two up."),
      weight_param("c2", "The weight of the pixel one up."),
      weight_param("c3", "The weight of the pixel itself.", 1),
      weight_param("c4", "The weight of the pixel one down."),
      weight_param("c5", "The weight of the pixel two down."),
      weight_param("d1", "The weight of the pixel one right and two up."),
      weight_param("d2", "The weight of the pixel one right and one up."),
      weight_param("d3", "The weight of the pixel one right."),
      weight_param("d4", "The weight of the pixel one right and one down."),
      weight_param("d5", "The weight of the pixel one right and two down."),
      weight_param("e1", "The weight of the pixel two right and two up."),
      weight_param("e2", "The weight of the pixel two right and one up."),
      weight_param("e3", "The weight of the pixel two right."),
      weight_param("e4", "The weight of the pixel two right and one down."),
      weight_param("e5", "The weight of the pixel two right and two down."),
      {.name = "divisor", .initial = 1, .example = 2,
       .doc = "Divides the sum when normalize is off. With 0 the input is copied in any case."},
      {.name = "offset", .initial = 0, .min = -1, .max = 1, .example = 0.1,
       .doc = "Is added to the result when normalize is off, as a share of white or of data's full scale."},
      switch_param("red", "Filters the red channel, or the first of data, rather than copy it."),
      switch_param("green", "The same for green."),
      switch_param("blue", "The same for blue."),
      switch_param("alpha", "The same for alpha."),
      switch_param("normalize",
                   "Divides by the magnitude of the weights' sum. Adds 1 if that is negative, and 0.5 if it is 0."),
      switch_param("alpha-weight", "Counts each pixel's colour by its alpha, so that hidden colours do not bleed."),
      {.name = "border", .type = ParamType::choice, .initial = "clamp", .choices = edge_choices,
       .doc = "What lies outside the input."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    if (params.number("divisor") == 0) return node.input();
    const Matrix matrix = matrix_of(params, white_of(node.input()));
    const Reading input{node.input(), format_for(node, matrix), params.choice<Edge>("border")};

    constexpr std::array names{"red", "green", "blue", "alpha"};
    int changed = 0;
    for (int channel = 0; channel < input.format.channels(); ++channel) {
      if (params.boolean(names.at(channel == input.format.colours ? 3 : channel))) changed |= 1 << channel;
    }
    const bool opaque = !node.input().format().has_alpha() && input.edge != Edge::none;
    const bool by_alpha = params.boolean("alpha-weight") && input.format.has_alpha() && !opaque;
    return node.add_area<MatrixFilter>(input, matrix, changed, by_alpha);
  }

  /// The input's channels, and those that the result needs besides.
  static Format format_for(const Expansion& node, const Matrix& matrix) {
    const Params& params = node.params();
    Format format = node.input().format().working(Light::linear, Alpha::straight);
    if (format.is_data()) return format;
    const bool changes_opacity = params.boolean("alpha") && std::abs(matrix.sum + matrix.offset - 1) > 1e-7;
    if (changes_opacity || params.choice<Edge>("border") == Edge::none) format.alpha = Alpha::straight;
    const bool tints =
        params.boolean("red") != params.boolean("green") || params.boolean("red") != params.boolean("blue");
    // A grey profile cannot describe colours.
    if (tints && std::exchange(format.colours, 3) == 1) format.space = nullptr;
    return format;
  }
};

const RegisterOp<ConvolutionMatrix> convolution_matrix;

}  // namespace
}  // namespace kiln::edge
