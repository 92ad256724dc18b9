#pragma once

#include <kiln/engine/control_flow.hpp>
#include <kiln/engine/formula_signature.hpp>
#include <kiln/engine/sampler.hpp>

#include <array>
#include <cstdint>

namespace kiln {

namespace detail {

/// The least box around the places that a remap samples, and how many there are.
struct Sources {
  using Box = std::array<FloatInterval, 3>;

  Box box{};
  std::int64_t count = 0;

  void add(const Box& more) {
    for (std::size_t axis = 0; axis < box.size(); ++axis)
      box[axis] = count == 0 ? more[axis] : either(box[axis], more[axis]);
    ++count;
  }
};

/// A SampleRun, with the planes in which its results appear as red, green, blue and alpha.
struct TexturePlanes {
  const SampleRun& run;
  std::array<const float*, 4> rgba;
};

/// A row of arguments, with what its Texture reads.
template <class Row, class State>
struct TextureRow : Row {
  State* texture;
};

/// On the CPU a Texture calls the engine's sampler, so that no formula has to compile one.
template <class F>
struct TextureSource {
  template <class Row>
  explicit TextureSource(const Row& row) : planes(row.texture) {}

  Rgba<F> read(const Position<F>& at) const {
    const auto& [run, rgba] = *planes;
    at.x.store(run.at[0]);
    at.y.store(run.at[1]);
    at.z.store(run.at[2]);
    run.sample(F::count);
    return {F::load(rgba[0]), F::load(rgba[1]), F::load(rgba[2]), F::load(rgba[3])};
  }

  const TexturePlanes* planes;
};

/// In OpenCL it calls a macro of kernels/remap.cl.
template <>
struct TextureSource<Traced> {
  explicit TextureSource(const TracedRow& /*row*/) {}

  static Rgba<Traced> read(const Position<Traced>& at) {
    const TracedVariable pixel{
        trace_statement("float4", "sampled({0}, {1}, {2})", {at.x.term(), at.y.term(), at.z.term()})};
    return {Traced::of("{0}.s0", pixel), Traced::of("{0}.s1", pixel), Traced::of("{0}.s2", pixel),
            Traced::of("{0}.s3", pixel)};
  }
};

/// On intervals it only notes the places.
template <>
struct TextureSource<FloatInterval> {
  explicit TextureSource(const TextureRow<IntervalRow, Sources>& row) : sources(row.texture) {}

  Rgba<FloatInterval> read(const Position<FloatInterval>& at) const {
    sources->add({at.x, at.y, at.z});
    const FloatInterval any = FloatInterval::unknown();
    return {any, any, any, any};
  }

  Sources* sources;
};

}  // namespace detail

/// The input of a remap's `pixel` formula, which may read it anywhere and any number of times.
template <class F>
class Texture {
public:
  /// Only the engine makes one.
  template <class Row>
  explicit Texture(const Row& row) : source_(row) {}

  /// What the remap's sampler finds at a position, which counts from the input's first pixel.
  Rgba<F> operator()(const Position<F>& at) const { return source_.read(at); }

private:
  detail::TextureSource<F> source_;
};

}  // namespace kiln
