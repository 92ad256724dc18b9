#include "ops/transform/warp.hpp"

#include "kernels/warp.hpp"

#include <kiln/engine/cubic.hpp>
#include <kiln/engine/parallel.hpp>
#include <kiln/engine/vectorised.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::transform {
namespace {

/// The CPU reads four floats at each pixel, however many channels it has.
using Pixel = Lanes<4>;

/// Settles exact ties, which are common, the same way on every device, whatever its rounding.
constexpr double tie_breaker = 0x1p-26;

std::array<std::int64_t, 2> middle_of(const Region& region) {
  return {region.x + region.width / 2, region.y + region.height / 2};
}

/// Interpolates a job's input at places that count from `middle`.
template <int Taps>
class Interpolator {
public:
  Interpolator(const ConstFloats& in, const std::array<std::int64_t, 2>& middle)
      : across_(in.channels),
        down_(in.row_stride),
        data_(in.data),
        first_x_(in.region.x - middle[0] + lead),
        first_y_(in.region.y - middle[1] + lead),
        least_u_(static_cast<double>(first_x_)),
        least_v_(static_cast<double>(first_y_)),
        most_u_(least_u_ + static_cast<double>(in.region.width - Taps - (Pixel::count - 1))),
        most_v_(least_v_ + static_cast<double>(in.region.height - Taps)) {}

  Pixel operator()(double u, double v) const {
    // Only places far outside the image are moved by this, and the input's border is then all edge.
    u = std::min(std::max(u, least_u_), most_u_);
    v = std::min(std::max(v, least_v_), most_v_);
    const double column = std::floor(u), row = std::floor(v);
    const float* first = data_ + (static_cast<std::int64_t>(column) - first_x_) * across_ +
                         (static_cast<std::int64_t>(row) - first_y_) * down_;
    return blend(first, static_cast<float>(u - column), static_cast<float>(v - row));
  }

private:
  /// The taps before the pixel that holds the place.
  static constexpr int lead = (Taps - 1) / 2;

  Pixel blend(const float* first, float s, float t) const {
    const auto tap = [&](int i, int j) { return Pixel::load(first + i * across_ + j * down_); };
    if constexpr (Taps == 1) {
      return tap(0, 0);
    } else if constexpr (Taps == 2) {
      const Pixel left = 1 - s;
      return (tap(0, 0) * left + tap(1, 0) * s) * (1 - t) + (tap(0, 1) * left + tap(1, 1) * s) * t;
    } else {
      const std::array a = soft_cubic.weights(Pixel{s}), b = soft_cubic.weights(Pixel{t});
      const auto row = [&](int j) { return soft_cubic_sum(std::array{tap(0, j), tap(1, j), tap(2, j), tap(3, j)}, a); };
      return soft_cubic_sum(std::array{row(0), row(1), row(2), row(3)}, b);
    }
  }

  std::ptrdiff_t across_, down_;
  const float* data_;
  std::int64_t first_x_, first_y_;
  double least_u_, least_v_, most_u_, most_v_;
};

/// Where an output pixel's samples lie along one of its sides.
struct Spread {
  Spread(int samples, double du, double dv) : count(samples), step_u(du / samples), step_v(dv / samples) {}

  int count;
  double step_u, step_v;
};

template <int Taps>
Pixel mean_around(const Interpolator<Taps>& sample, double u, double v, const Spread& across, const Spread& down) {
  // The nearest pixel is copied, with no arithmetic that could change its bits.
  if constexpr (Taps == 1) return sample(u, v);
  Pixel sum;
  for (int q = 0; q < down.count; ++q) {
    const double below = q - (down.count - 1) * 0.5;
    const double row_u = u + below * down.step_u, row_v = v + below * down.step_v;
    for (int p = 0; p < across.count; ++p) {
      const double beside = p - (across.count - 1) * 0.5;
      sum = sum + sample(row_u + beside * across.step_u, row_v + beside * across.step_v);
    }
  }
  return sum * (1.0f / static_cast<float>(across.count * down.count));
}

Spread spread_for(double du, double dv, int most) {
  const double squared = du * du + dv * dv;
  int count = 1;
  for (int more = 2; more <= most; ++more) count += squared >= more * more * (1 - tie_breaker) ? 1 : 0;
  return {count, du, dv};
}

/// A double as a kernel takes it: a float and what that leaves over.
using Wide = std::array<float, 2>;

Wide wide(double value) {
  const auto high = static_cast<float>(value);
  return {high, static_cast<float>(value - high)};
}

/// The Row of kernels/warp.cl.
struct KernelRow {
  Wide u, v, w;
  int first, end;
};

}  // namespace

Warp::Warp(Reading input, ImageInfo output, const Rule& rule)
    : input_(std::move(input)),
      output_(std::move(output)),
      rule_(rule),
      input_middle_(middle_of(input_.wire.bounds())),
      output_middle_(middle_of(output_.bounds)) {
  const auto past = [](const std::array<std::int64_t, 2>& middle, double sign, double more) {
    return Matrix::translation(sign * static_cast<double>(middle[0]) + more,
                               sign * static_cast<double>(middle[1]) + more);
  };
  const double shift = rule.how.sampler == Sampler::nearest ? tie_breaker : -0.5;
  place_ =
      Matrix::translation(shift, shift) * (past(input_middle_, -1, 0) * rule.inverse * past(output_middle_, 1, 0.5));
  // The scale of a matrix with perspective is arbitrary, and a kernel's floats must hold squares of its entries.
  const double scale = 1 / (horizon_margin(place_) + std::abs(place_.w.constant));
  place_ = {scale * place_.u, scale * place_.v, scale * place_.w};
}

AreaLayout Warp::layout() const {
  constexpr double for_places = 6;
  const int taps = taps_of(rule_.how.sampler);
  const int samples = rule_.inverse.is_affine() ? rule_.samples[0] * rule_.samples[1] : 4;
  const bool paints_edge = input_.edge == Edge::white || (input_.edge == Edge::black && input_.format.has_alpha());
  return {.inputs = {input_},
          .outputs = {output_},
          .work = has_own_sampler() ? samples * (taps * taps + for_places) : rule_.how.work() + for_places,
          .only_moves_samples = rule_.how.sampler == Sampler::nearest && !paints_edge};
}

Region Warp::needs(std::size_t /*input*/, const Region& output) const {
  // Under perspective samples are spread along tangents, which reach up to twice as far as the pixel does.
  const bool affine = rule_.inverse.is_affine();
  const double inset_x = affine ? 0.5 / rule_.samples[0] : -0.5, inset_y = affine ? 0.5 / rule_.samples[1] : -0.5;
  const auto [left, top, right, bottom] = rectangle_of(output);
  const auto places = rule_.inverse.image_of({left + inset_x, top + inset_y, right - inset_x, bottom - inset_y},
                                             affine ? 1 : horizon_margin(rule_.inverse) / 2);
  if (!places) return {};

  // The engine sizes all pieces by what one needs, so an affine map does not let those outside the image look cheap,
  // nor those outside the plane.
  const std::int64_t reach = rule_.how.reach() + 1, clear_of_image = std::max<std::int64_t>(reach + 1, 4);
  const Rectangle within =
      rectangle_of(affine ? Region::plane() : input_.wire.bounds().grown(clear_of_image, clear_of_image));
  const auto kept_within = [&](double low, double high, double least, double most) {
    const double length = affine ? std::min(high - low, most - least) : 0;
    return std::pair{std::max(std::min(low, most - length), least), std::min(std::max(high, least + length), most)};
  };
  const auto [first_u, last_u] = kept_within(places->left, places->right, within.left, within.right);
  const auto [first_v, last_v] = kept_within(places->top, places->bottom, within.top, within.bottom);
  Region needed = pixels_around({first_u, first_v, last_u, last_v}, output).grown(reach, reach);
  needed.width += Pixel::count - 1;
  return needed;
}

Interval Warp::sampled_columns(const Region& part, std::int64_t y) const {
  const Interval all{part.x, part.width};
  return rule_.coverage ? rule_.coverage->in_row(y, all) : all;
}

template <int Taps>
void Warp::warp_rows(const ConstFloats& in, const Floats& out) const {
  const Interpolator<Taps> sample{in, input_middle_};
  const Linear u = place_.u, v = place_.v, w = place_.w;
  const Spread across{rule_.samples[0], u.x, v.x}, down{rule_.samples[1], u.y, v.y};
  const int most = most_samples(rule_.how.sampler);

  for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
    const Interval columns = sampled_columns(out.region, y);
    const auto j = static_cast<double>(y - output_middle_[1]);
    const double row_u = u(0, j), row_v = v(0, j), row_w = w(0, j);
    float *const start = out.at(columns.start, y), *const end = out.at(columns.end(), y);
    const auto fill = [&](const auto& pixel_at) {
      auto i = static_cast<double>(columns.start - output_middle_[0]);
      for (float* to = start; to != end; to += out.channels, ++i) {
        pixel_at(i).store(to, std::min<std::size_t>(end - to, Pixel::count));
      }
    };
    std::fill(out.row(y), start, 0.0f);
    std::fill(end, out.row(y) + out.row_floats(), 0.0f);

    if (!rule_.inverse.is_affine()) {
      fill([&](double i) {
        const double near = 1 / (row_w + i * w.x), at_u = (row_u + i * u.x) * near, at_v = (row_v + i * v.x) * near;
        return mean_around(sample, at_u, at_v, spread_for((u.x - at_u * w.x) * near, (v.x - at_v * w.x) * near, most),
                           spread_for((u.y - at_u * w.y) * near, (v.y - at_v * w.y) * near, most));
      });
    } else if (across.count * down.count > 1) {
      fill([&](double i) { return mean_around(sample, row_u + i * u.x, row_v + i * v.x, across, down); });
    } else {
      fill([&](double i) { return sample(row_u + i * u.x, row_v + i * v.x); });
    }
  }
}

void Warp::warp_runs(Job& job) const {
  const Floats out = job.output();
  SampleRun samples{job, rule_.how};
  const auto fill_run = [&](std::int64_t x, std::int64_t y, std::int64_t count) {
    const auto& [u, v, w] = place_;
    const auto j = static_cast<double>(y - output_middle_[1]);
    for (std::int64_t n = 0; n < count; ++n) {
      const auto i = static_cast<double>(x + n - output_middle_[0]);
      const double near = 1 / w(i, j);
      for (std::size_t axis = 0; axis < 2; ++axis) {
        const Linear& row = axis == 0 ? u : v;
        const double at = row(i, j) * near;
        samples.set_place(n, axis, at + static_cast<double>(input_middle_[axis]));
        samples.across[axis][n] = static_cast<float>((row.x - at * w.x) * near);
        samples.down[axis][n] = static_cast<float>((row.y - at * w.y) * near);
      }
    }
    samples.sample_into(out.at(x, y), count);
  };
  for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
    const Interval columns = sampled_columns(out.region, y);
    std::fill_n(out.row(y), out.row_floats(), 0.0f);
    for (std::int64_t x = columns.start; x < columns.end(); x += SampleRun::longest) {
      fill_run(x, y, std::min(SampleRun::longest, columns.end() - x));
    }
  }
}

void Warp::process(Job& job) const {
  if (!has_own_sampler()) return warp_runs(job);
  const ConstFloats in = job.input();
  const Floats out = job.output();
  vectorised(job.simd(), [&]<class F>() {
    if (rule_.how.sampler == Sampler::nearest) warp_rows<1>(in, out);
    if (rule_.how.sampler == Sampler::linear) warp_rows<2>(in, out);
    if (rule_.how.sampler == Sampler::cubic) warp_rows<4>(in, out);
  });
}

void Warp::cl_process(ClJob& job) const {
  const Region region = job.region();
  const Linear &u = place_.u, &v = place_.v, &w = place_.w;
  // On one thread, the rows would take over half as long as a GPU takes for their pixels.
  constexpr std::int64_t rows_per_task = 1024;
  std::vector<KernelRow> rows(region.height);
  parallel_for(divide_up(region.height, rows_per_task), [&](std::size_t task) {
    const std::int64_t top = region.y + static_cast<std::int64_t>(task) * rows_per_task;
    for (std::int64_t y = top; y < std::min(top + rows_per_task, region.bottom()); ++y) {
      const Interval columns = sampled_columns(region, y);
      const auto j = static_cast<double>(y - output_middle_[1]);
      rows[y - region.y] = {wide(u(0, j)), wide(v(0, j)), wide(w(0, j)), static_cast<int>(columns.start),
                            static_cast<int>(columns.end())};
    }
  });
  const std::array steps{wide(u.x), wide(v.x), wide(w.x), wide(u.y), wide(v.y), wide(w.y)};
  const std::array middle{static_cast<int>(input_middle_[0]), static_cast<int>(input_middle_[1])};

  const bool averages = !rule_.inverse.is_affine() || rule_.samples[0] * rule_.samples[1] > 1;
  const std::string source = (has_own_sampler() ? "" : sampler_source(rule_.how)) + std::string{kernels::warp};
  const ClLaunch plain{.source = source,
                       .kernel = "warp",
                       .defines = {{"TAPS", has_own_sampler() ? taps_of(rule_.how.sampler) : 0},
                                   {"MOST_SAMPLES", averages ? most_samples(rule_.how.sampler) : 1},
                                   {"PERSPECTIVE", rule_.inverse.is_affine() ? 0 : 1}},
                       .items = {region.width, region.height, region.depth}};
  // A group that is nearly square reads whole cache lines at any angle.
  ClLaunch square = plain;
  square.group = {16, 16, 1};
  job.launch(job.suits(square, 0) ? square : plain, {job.upload(std::as_bytes(std::span{rows})), steps,
                                                     static_cast<int>(output_middle_[0]), middle, rule_.samples});
}

}  // namespace kiln::transform
