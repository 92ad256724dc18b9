#include "engine/pixels/converter.hpp"

#include "engine/pixels/wide_samples.hpp"

#include <kiln/engine/error.hpp>
#include <kiln/engine/view.hpp>

#include <algorithm>
#include <cstring>

namespace kiln {
namespace {

/// Whether both are RGBA floats, and only one is premultiplied.
bool differ_only_in_alpha(Format from, const Format& to) {
  const bool is_rgba = from.colours == 3 && from.has_alpha() && to.has_alpha() && from.order == ChannelOrder::rgba;
  from.alpha = to.alpha;
  return is_rgba && is_plain_float(from) && from == to;
}

}  // namespace

Conversion::Conversion(const Format& from, const Format& to) : from_(from), to_(to) {
  if (from == to) return;
  program_.emplace(PixelProgram::conversion(from, to));
  method_ = best_method();
}

Conversion::Method Conversion::best_method() const {
  if (needs_doubles(from_, to_)) return Method::doubles;
  if (differ_only_in_alpha(from_, to_)) {
    return to_.alpha == Alpha::premultiplied ? Method::premultiply : Method::unpremultiply;
  }
  const PixelProgram& program = program_->interpreted();
  const auto& instructions = program.instructions();
  const PixelProgram::Input& input = program.inputs().front();
  if (instructions.empty() && input.planes == program.output_planes()) {
    if (is_plain_float(to_)) return Method::to_floats;
    if (is_plain_float(from_)) return Method::from_floats;
  }
  const bool only_encodes = instructions.size() == 1 && input.planes.size() == 1 && ends_by_encoding_greys(program);
  return only_encodes && is_plain_float(from_) ? Method::encode_srgb : Method::interpret;
}

Converter::Converter(const Conversion& conversion, Simd simd, Scratch& scratch)
    : conversion_(conversion),
      from_bytes_(conversion.from().pixel_bytes()),
      to_bytes_(conversion.to().pixel_bytes()),
      loops_(sample_loops(simd)) {
  if (conversion.method_ == Conversion::Method::interpret) {
    interpreter_.emplace(*conversion.program_, conversion.program_->program().constants(), simd, scratch);
  }
}

void Converter::operator()(const std::byte* from, std::byte* to, std::size_t pixels) {
  using enum Conversion::Method;
  const Format& output = conversion_.to();
  const auto* floats_in = reinterpret_cast<const float*>(from);
  auto* floats_out = reinterpret_cast<float*>(to);
  const std::size_t samples = pixels * output.channels();
  switch (conversion_.method_) {
    case copy:
      std::memcpy(to, from, pixels * to_bytes_);
      return;
    case doubles:
      return convert_through_doubles(conversion_.from(), from, output, to, pixels);
    case to_floats: {
      const PixelProgram& program = conversion_.program_->program();
      return read_samples(program, program.inputs().front(), loops_, from, floats_out, pixels);
    }
    case from_floats:
      return loops_.from_floats(output.type, writing_scale(output), floats_in, to, samples);
    case encode_srgb:
      return loops_.encode_srgb(floats_in, reinterpret_cast<std::uint8_t*>(to), samples);
    case premultiply:
      return loops_.premultiply(floats_in, floats_out, pixels);
    case unpremultiply:
      return loops_.unpremultiply(floats_in, floats_out, pixels);
    case interpret:
      return run_program(from, to, pixels);
  }
}

void Converter::run_program(const std::byte* from, std::byte* to, std::size_t pixels) {
  constexpr std::size_t run_length = Interpreter::run_length;
  for (std::size_t x = 0; x < pixels; x += run_length) {
    const std::size_t count = std::min(run_length, pixels - x);
    const std::byte *run = from + x * from_bytes_, *next_run = run + count * from_bytes_;
    // After the last run, the memory that follows it is still the best guess.
    interpreter_->run({{&run, 1}, to + x * to_bytes_}, {{&next_run, 1}, to + (x + count) * to_bytes_},
                      {.width = static_cast<std::int64_t>(count), .height = 1});
  }
}

void convert(const ConstPixels& from, const Pixels& to) {
  if (from.region.width != to.region.width || from.region.height != to.region.height ||
      from.region.depth != to.region.depth) {
    throw Error("cannot convert " + to_string(from.region) + " into " + to_string(to.region));
  }
  const Conversion conversion{from.format, to.format};
  Scratch scratch;
  Converter converter{conversion, best_simd(), scratch};
  for (std::int64_t z = 0; z < to.region.depth; ++z) {
    for (std::int64_t y = 0; y < to.region.height; ++y) {
      converter(from.row(from.region.y + y, from.region.z + z), to.row(to.region.y + y, to.region.z + z),
                to.region.width);
    }
  }
}

}  // namespace kiln
