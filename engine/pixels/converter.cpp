#include "engine/pixels/converter.hpp"

#include "engine/pixels/wide_samples.hpp"

#include <kiln/engine/error.hpp>
#include <kiln/engine/view.hpp>

#include <algorithm>
#include <cstring>

namespace kiln {
namespace {

bool treats_channels_alike(const Format& from, const Format& to) {
  return !from.has_alpha() && !to.has_alpha() && from.colours == to.colours && from.order == to.order &&
         from.colour_space().to_xyz == to.colour_space().to_xyz;
}

Format grey_if(bool grey, Format format) {
  if (grey) format.colours = 1;
  return format;
}

/// Whether a program only changes the sample type, to or from float.
bool is_one_step(const PixelProgram& program) {
  const PixelProgram::Input& input = program.inputs().front();
  return program.instructions().empty() && input.planes == program.output_planes() &&
         (is_plain_float(input.format) || is_plain_float(program.output_format()));
}

}  // namespace

Conversion::Conversion(const Format& from, const Format& to)
    : from_(from), to_(to), greys_per_pixel_(treats_channels_alike(from, to) ? from.colours : 1) {
  if (from == to) return;
  program_.emplace(PixelProgram::conversion(grey_if(greys_per_pixel_ > 1, from), grey_if(greys_per_pixel_ > 1, to)));
}

Converter::Converter(const Conversion& conversion, Simd simd, Scratch& scratch)
    : conversion_(conversion), loops_(sample_loops(simd)) {
  if (!conversion.is_copy() && !is_one_step(conversion.program_->program())) {
    interpreter_.emplace(*conversion.program_, conversion.program_->program().constants(), simd, scratch);
  }
}

void Converter::operator()(const std::byte* from, std::byte* to, std::size_t pixels) {
  if (conversion_.is_copy()) {
    std::memcpy(to, from, pixels * conversion_.to().pixel_bytes());
    return;
  }
  if (needs_doubles(conversion_.from(), conversion_.to())) {
    convert_through_doubles(conversion_.from(), from, conversion_.to(), to, pixels);
    return;
  }
  const PixelProgram& program = conversion_.program_->program();
  const PixelProgram::Input& input = program.inputs().front();
  const Format& output = program.output_format();
  pixels *= conversion_.greys_per_pixel_;

  if (interpreter_) {
    for (std::size_t x = 0; x < pixels; x += Interpreter::run_length) {
      const std::byte* run = from + x * input.format.pixel_bytes();
      const auto width = static_cast<std::int64_t>(std::min(Interpreter::run_length, pixels - x));
      interpreter_->run({&run, 1}, to + x * output.pixel_bytes(), {.width = width, .height = 1});
    }
  } else if (is_plain_float(output)) {
    read_samples(program, input, loops_, from, reinterpret_cast<float*>(to), pixels);
  } else {
    loops_.from_floats(output.type, writing_scale(output), reinterpret_cast<const float*>(from), to,
                       pixels * output.channels());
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
