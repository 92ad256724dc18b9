// The part of PixelProgram that changes formats.

#include "engine/pixels/program.hpp"
#include "engine/pixels/samples.hpp"
#include "engine/pixels/tone_curves.hpp"

#include <fmt/format.h>
#include <kiln/engine/error.hpp>
#include <kiln/engine/formula.hpp>

namespace kiln {
namespace {

/// The alpha to multiply by.
template <class F>
F alpha_factor(F alpha) {
  return where(abs(alpha) <= least_alpha_factor, least_alpha_factor, alpha);
}

/// The formulas that multiply colours by alpha, and divide them by it.
struct Premultiply {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    const F factor = alpha_factor(in.a);
    return {in.r * factor, in.g * factor, in.b * factor, in.a};
  }
};

struct Unpremultiply {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    const F factor = alpha_factor(in.a);
    return map_rgb(in, [&](const F& c) { return quick_quotient(c, factor); });
  }
};

/// The formula for one row of a colour matrix.
struct WeightedSum {
  static constexpr int inputs = 3;
  template <class F>
  static F channel(F r, F g, F b, F red_weight, F green_weight, F blue_weight) {
    return r * red_weight + g * green_weight + b * blue_weight;
  }
};

using Matrix3 = std::array<float, 9>;

/// From linear RGB in one space to another, through XYZ.
Matrix3 between_primaries(const Matrix3& from, const Matrix3& to) {
  const auto at = [&](int row, int column) -> double { return to.at(row % 3 * 3 + column % 3); };
  const auto cofactor = [&](int r, int c) {
    return at(r + 1, c + 1) * at(r + 2, c + 2) - at(r + 1, c + 2) * at(r + 2, c + 1);
  };
  const double determinant = at(0, 0) * cofactor(0, 0) + at(0, 1) * cofactor(0, 1) + at(0, 2) * cofactor(0, 2);
  Matrix3 product{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      double sum = 0;
      for (int k = 0; k < 3; ++k) sum += cofactor(k, row) * from.at(k * 3 + column);
      product.at(row * 3 + column) = static_cast<float>(sum / determinant);
    }
  }
  return product;
}

bool mixes_colours(const Format& from, const Format& to) {
  return from.colours == 3 && (to.colours == 1 || from.colour_space().to_xyz != to.colour_space().to_xyz);
}

/// Whether the way from one colour format to another leads through linear light.
bool needs_linear_light(const Format& from, const Format& to) {
  return from.light != to.light || mixes_colours(from, to) ||
         (from.light == Light::encoded && from.colour_space().curve != to.colour_space().curve);
}

/// Data has no meaning to convert: its channels are taken as they come, or a single one is repeated.
std::array<Plane, 4> matched_channels(const PlaneSet& pixels, const Format& wanted) {
  std::array<Plane, 4> planes = pixels.planes;
  if (pixels.format.channels() == wanted.channels()) {
    const std::vector<Plane> stored = pixels.stored();
    std::ranges::copy(stored, planes.begin());
    if (wanted.has_alpha()) planes[3] = stored.back();
  } else if (pixels.format.colours == 1) {
    if (wanted.is_data()) planes[3] = planes[0];
  } else if (pixels.format.colours != wanted.colours) {
    throw Error(fmt::format("{} cannot be read as {}", to_string(pixels.format), to_string(wanted)));
  }
  return planes;
}

std::vector<float> decode_every_code(const ToneCurve& curve) {
  std::vector<float> codes(256), light(256);
  for (std::size_t code = 0; code < codes.size(); ++code) codes[code] = static_cast<float>(code) / 255;
  const CurveFormula decode = decoding(curve);
  const float* in = codes.data();
  float* out = light.data();
  decode.formula->spans[0](&in, &out, decode.constants.data(), codes.size());
  return light;
}

}  // namespace

PlaneSet PixelProgram::read(const Format& stored, const Format& wanted) {
  PlaneSet pixels = new_planes(stored);
  Input input{stored, in_stored_order(pixels.stored(), stored)};
  const bool alpha_is_last = !stored.has_alpha() || input.planes.back() == pixels.planes[3];
  if (stored.type == SampleType::u8 && stored.light == Light::encoded && stored.alpha != Alpha::premultiplied &&
      alpha_is_last && !wanted.is_data() && needs_linear_light(stored, wanted)) {
    input.decoding_table = add_constants(decode_every_code(stored.colour_space().curve));
    pixels.format.light = Light::linear;
  }
  inputs_.push_back(std::move(input));
  return convert(pixels, wanted);
}

PlaneSet PixelProgram::convert(PlaneSet pixels, const Format& wanted) {
  const Format from = pixels.format;
  const bool both_colour = !from.is_data() && !wanted.is_data();
  const bool through_linear = both_colour && needs_linear_light(from, wanted);

  bool premultiplied = from.alpha == Alpha::premultiplied;
  if (premultiplied && (through_linear || wanted.alpha != Alpha::premultiplied)) {
    map_pixels(pixels, formula_of<Unpremultiply>());
    premultiplied = false;
  }
  if (through_linear) {
    convert_colours(pixels, wanted);
  } else if (!from.is_data() && from.colours == 3 && wanted.colours == 1) {
    transform_colours(pixels, from.colour_space().to_xyz, 1);
  }
  if (from.has_alpha() && !premultiplied && wanted.alpha == Alpha::premultiplied) {
    map_pixels(pixels, formula_of<Premultiply>());
  }

  if (!both_colour) pixels.planes = matched_channels(pixels, wanted);
  if (wanted.colours == 1) pixels.planes[1] = pixels.planes[2] = pixels.planes[0];
  if (!wanted.has_alpha() && wanted.colours < 4) pixels.planes[3] = one;
  pixels.format = wanted.working(wanted.light, wanted.alpha);
  return pixels;
}

void PixelProgram::convert_colours(PlaneSet& pixels, const Format& wanted) {
  const Format from = pixels.format;
  if (from.light == Light::encoded) {
    const CurveFormula decode = decoding(from.colour_space().curve);
    map_colours(pixels, *decode.formula, decode.constants);
  }
  if (mixes_colours(from, wanted)) {
    const Matrix3& to_xyz = from.colour_space().to_xyz;
    transform_colours(pixels, wanted.colours == 1 ? to_xyz : between_primaries(to_xyz, wanted.colour_space().to_xyz),
                      wanted.colours);
  }
  if (wanted.light == Light::encoded) {
    const bool for_bytes = wanted.type == SampleType::u8 && wanted.alpha != Alpha::premultiplied;
    const CurveFormula encode = (for_bytes ? encoding_for_bytes : encoding)(wanted.colour_space().curve);
    map_colours(pixels, *encode.formula, encode.constants);
  }
}

/// Multiplies the colours by a matrix. For a grey result, only the middle row is used.
void PixelProgram::transform_colours(PlaneSet& pixels, const Matrix3& matrix, int colours) {
  const std::vector<Plane> rgb(pixels.planes.begin(), pixels.planes.begin() + 3);
  const std::size_t first = add_constants(matrix);
  const auto weighted = [&](std::size_t row) { return emit(formula_of<WeightedSum>(), rgb, first + 3 * row).front(); };
  if (colours == 1) {
    pixels.planes[0] = pixels.planes[1] = pixels.planes[2] = weighted(1);
  } else {
    for (std::size_t c = 0; c < 3; ++c) pixels.planes.at(c) = weighted(c);
  }
  pixels.format.colours = colours;
}

void PixelProgram::map_pixels(PlaneSet& pixels, const Formula& formula) {
  std::ranges::copy(emit(formula, {pixels.planes.begin(), pixels.planes.end()}, 0), pixels.planes.begin());
  if (pixels.format.colours == 1) pixels.planes[1] = pixels.planes[2] = pixels.planes[0];
}

void PixelProgram::map_colours(PlaneSet& pixels, const Formula& formula, std::span<const float> constants) {
  const std::size_t first = add_constants(constants);
  for (int c = 0; c < pixels.format.colours; ++c) {
    pixels.planes.at(c) = emit(formula, {pixels.planes.at(c)}, first).front();
  }
  if (pixels.format.colours == 1) pixels.planes[1] = pixels.planes[2] = pixels.planes[0];
}

}  // namespace kiln
