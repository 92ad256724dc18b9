// The part of Pass that runs on the CPU.

#include "ops/distance/envelope.hpp"
#include "ops/distance/pass.hpp"

#include <kiln/engine/interval.hpp>

#include <limits>

namespace kiln::distance {
namespace {

/// Lines that lie side by side along x, copied so that each is contiguous. To fetch a single column from an image
/// would use only one sample of each cache line.
class Bundle {
public:
  Bundle(Job& job, std::size_t axis, std::int64_t length)
      : axis_(axis),
        length_(length),
        pitch_(length + padding),
        capacity_(axis == 0 ? 1 : std::min(job.output().region.width, most_lines)),
        squares_(reinterpret_cast<std::int64_t*>(job.scratch(capacity_ * pitch_ * floats_per_square).data())) {}

  std::int64_t capacity() const { return capacity_; }
  std::span<std::int64_t> line(std::int64_t index) const { return {squares_ + index * pitch_, std::size_t(length_)}; }

  /// Calls `visit(pixel, square)` for each pixel of the lines that start in a part of a row of an image.
  template <class Image, class Visit>
  void pair_with(const Image& image, const Region& starts, const Visit& visit) const {
    const std::ptrdiff_t channels = image.channels, pitch = pitch_;
    const std::ptrdiff_t step = std::array{channels, image.row_stride, image.slice_stride}.at(axis_);
    const std::int64_t length = length_, lines = starts.width;
    auto* const first = image.at(starts.x, starts.y, starts.z);
    std::int64_t* const squares = squares_;
    if (lines == 1) {
      for (std::int64_t i = 0; i < length; ++i) visit(first + i * step, squares[i]);
      return;
    }
    for (std::int64_t i = 0; i < length; ++i) {
      for (std::int64_t x = 0; x < lines; ++x) visit(first + i * step + x * channels, squares[x * pitch + i]);
    }
  }

private:
  /// The padding is one cache line. It keeps lines whose length is a power of two out of each other's cache sets.
  static constexpr std::int64_t most_lines = 32, padding = 8, floats_per_square = 2;

  std::size_t axis_;
  std::int64_t length_, pitch_, capacity_;
  std::int64_t* squares_;
};

std::int64_t word_in(float sample) { return std::bit_cast<std::uint32_t>(sample); }
float low_word_of(std::int64_t square) { return std::bit_cast<float>(static_cast<std::uint32_t>(square)); }

void read_mask(const Bundle& bundle, const ConstFloats& in, const Region& starts, const Metric& metric, int colours) {
  const std::int64_t unreached = metric.unreached();
  if (in.channels == 1) {
    return bundle.pair_with(in, starts,
                            [=](const float* pixel, std::int64_t& square) { square = *pixel == 0 ? 0 : unreached; });
  }
  bundle.pair_with(in, starts, [=, has_alpha = in.channels > colours](const float* pixel, std::int64_t& square) {
    const bool is_zero = std::count(pixel, pixel + colours, 0.0f) == colours || (has_alpha && pixel[colours] == 0);
    square = is_zero ? 0 : unreached;
  });
}

void read_squares(const Bundle& bundle, const ConstFloats& in, const Region& starts) {
  bundle.pair_with(in, starts, [has_two_words = in.channels == 2](const float* pixel, std::int64_t& square) {
    square = word_in(pixel[0]) | (has_two_words ? word_in(pixel[1]) << 32 : 0);
  });
}

void write_distances(const Bundle& bundle, const Floats& out, const Region& starts, const Metric& metric) {
  bundle.pair_with(out, starts, [metric](float* pixel, std::int64_t square) {
    const float units = metric.norm == Norm::euclidean ? rounded_root(square) : static_cast<float>(square);
    *pixel = square == metric.unreached() ? std::numeric_limits<float>::infinity() : units * metric.unit;
  });
}

void write_squares(const Bundle& bundle, const Floats& out, const Region& starts) {
  bundle.pair_with(out, starts, [has_two_words = out.channels == 2](float* pixel, std::int64_t square) {
    pixel[0] = low_word_of(square);
    if (has_two_words) pixel[1] = low_word_of(square >> 32);
  });
}

}  // namespace

void Pass::process(Job& job) const {
  const Floats& out = job.output();
  const Bundle bundle{job, axis_, length()};
  auto* stack = reinterpret_cast<Curve*>(job.scratch(length() * sizeof(Curve) / sizeof(float)).data());
  const Region face = cells_of(out.region, length());

  CancellationCheck check;
  for (std::int64_t z = face.z; z < face.back(); ++z) {
    for (std::int64_t y = face.y; y < face.bottom(); ++y) {
      for (std::int64_t x = face.x; x < face.right(); x += bundle.capacity()) {
        const Region starts{x, y, z, std::min(bundle.capacity(), face.right() - x), 1, 1};
        place_.is_first ? read_mask(bundle, job.input(), starts, metric_, input_.format.colours)
                        : read_squares(bundle, job.input(), starts);
        for (std::int64_t line = 0; line < starts.width; ++line) {
          take_lower_envelope(bundle.line(line), metric_, axis_, stack);
          check.after(length());
        }
        place_.is_last ? write_distances(bundle, out, starts, metric_) : write_squares(bundle, out, starts);
      }
    }
  }
}

}  // namespace kiln::distance
