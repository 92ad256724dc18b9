#include "engine/pixels/interpreter.hpp"

#include "engine/pixels/srgb.hpp"

#include <kiln/engine/interval.hpp>

#include <algorithm>
#include <cassert>

namespace kiln {

bool is_plain_float(const Format& format) {
  return format.type == SampleType::f32 && reading_scale(format).is_identity();
}

bool ends_by_encoding_greys(const PixelProgram& program) {
  const auto& instructions = program.instructions();
  return !instructions.empty() && instructions.back().out == program.output_planes() &&
         program.output_format().type == SampleType::u8 && !program.output_format().is_data() &&
         instructions.back().formula == &srgb_encoding_for_bytes();
}

void read_samples(const PixelProgram& program, const PixelProgram::Input& input, const SampleLoops& loops,
                  const std::byte* from, float* to, std::size_t pixels) {
  const auto channels = static_cast<std::size_t>(input.format.channels());
  const std::size_t count = pixels * channels;
  const SampleScale scale = reading_scale(input.format);
  if (!input.decoding_table) return loops.to_floats(input.format.type, scale, from, to, count);

  const auto* codes = reinterpret_cast<const std::uint8_t*>(from);
  loops.decode(&program.constants()[*input.decoding_table], codes, to, count);
  if (!input.format.has_alpha()) return;
  for (std::size_t i = channels - 1; i < count; i += channels) to[i] = static_cast<float>(codes[i]) * scale.scale;
}

SlottedProgram::SlottedProgram(PixelProgram program)
    : program_(std::move(program)), grey_(program_.for_each_sample()), slots_(program_.plane_count()) {
  const auto& instructions = interpreted().instructions();
  std::vector<std::size_t> last_use(slots_.size(), 0);
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    for (const Plane plane : instructions[i].out) last_use[plane] = i;
    for (const Plane plane : instructions[i].in) last_use[plane] = i;
    uses_position_ |= instructions[i].formula != nullptr && instructions[i].formula->has_position;
  }
  for (const Plane plane : interpreted().output_planes()) last_use[plane] = instructions.size();

  for (Plane plane = 0; plane < PixelProgram::first_free; ++plane) slots_[plane] = plane;
  for (const auto& input : interpreted().inputs()) {
    for (const Plane plane : input.planes) slots_[plane] = slot_count_++;
  }
  std::vector<std::size_t> free;
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    for (const Plane plane : instructions[i].out) {
      if (free.empty()) free.push_back(slot_count_++);
      slots_[plane] = free.back();
      free.pop_back();
    }
    for (const auto* planes : {&instructions[i].in, &instructions[i].out}) {
      for (const Plane plane : *planes) {
        if (plane < PixelProgram::first_free || last_use[plane] != i) continue;
        free.push_back(slots_[plane]);
        last_use[plane] = instructions.size();  // it may be an operand twice
      }
    }
  }
}

Interpreter::Interpreter(const SlottedProgram& slotted, std::span<const float> constants, Simd simd, Scratch& scratch)
    : slotted_(slotted),
      loops_(sample_loops(simd)),
      planes_(scratch.floats(slotted.slot_count() * run_length)),
      interleaved_(scratch.floats(4 * run_length)),
      encodes_output_(ends_by_encoding_greys(slotted.interpreted())) {
  // Formulas work on whole vectors, so the lanes past a run's end must hold numbers too.
  std::fill_n(planes_, slotted.slot_count() * run_length, 0.0f);
  std::fill_n(plane(PixelProgram::one), run_length, 1.0f);

  const PixelProgram& program = slotted.interpreted();
  for (const PixelProgram::Input& input : program.inputs()) inputs_.push_back(stored(input.format, input.planes));
  output_ = stored(program.output_format(), program.output_planes());
  for (const auto& instruction : program.instructions()) {
    for (const Plane operand : instruction.in) operands_.push_back(plane(operand));
    for (const Plane operand : instruction.out) operands_.push_back(plane(operand));
  }
  float* const* next = operands_.data();
  for (const auto& [formula, in, out, first_constant, bounds] : program.instructions()) {
    calls_.push_back({formula == nullptr ? nullptr : formula->spans.at(static_cast<std::size_t>(simd)), next,
                      next + in.size(), constants.data() + first_constant});
    next += in.size() + out.size();
  }
  if (encodes_output_) {
    output_.planes[0] = plane(program.instructions().back().in.front());
    calls_.pop_back();
  }
}

Interpreter::StoredImage Interpreter::stored(const Format& format, std::span<const Plane> planes) const {
  const std::size_t turns =
      std::max<std::size_t>(slotted_.interpreted().instructions().size() - (encodes_output_ ? 1 : 0), 1);
  StoredImage result{
      .channels = format.channels(),
      .is_plain_float = is_plain_float(format),
      .pixel_bytes = format.pixel_bytes(),
      .prefetch_bytes = divide_up(run_length * format.pixel_bytes(), turns * cache_line_bytes) * cache_line_bytes};
  std::ranges::transform(planes, result.planes.begin(), [&](Plane each) { return plane(each); });
  return result;
}

void Interpreter::run(const Addresses& now, const Addresses& next, const Region& pixels) {
  assert(pixels.width <= static_cast<std::int64_t>(run_length));
  const std::size_t count = pixels.width * slotted_.greys_per_pixel();
  Region part = pixels;
  for (std::size_t done = 0; done < count; done += run_length) {
    part.width = static_cast<std::int64_t>(std::min(run_length, count - done));
    run_part(now, next, done, part);
  }
}

void Interpreter::run_part(const Addresses& now, const Addresses& next, std::size_t skipped, const Region& pixels) {
  const auto count = static_cast<std::size_t>(pixels.width);
  for (std::size_t i = 0; i < inputs_.size(); ++i) read(i, now.inputs[i] + skipped * inputs_[i].pixel_bytes, count);
  if (slotted_.uses_position()) {
    float* columns = plane(PixelProgram::column);
    const auto first = static_cast<int>(pixels.x);
    for (int x = 0; x < static_cast<int>(count); ++x) columns[x] = static_cast<float>(first + x);
    std::fill_n(plane(PixelProgram::row), count, static_cast<float>(pixels.y));
    std::fill_n(plane(PixelProgram::slice), count, static_cast<float>(pixels.z));
  }

  for (std::size_t turn = 0; turn < calls_.size(); ++turn) {
    const auto prefetch = [&](const std::byte* run, const StoredImage& image) {
      if (run == nullptr) return;
      const std::byte* share = run + skipped * image.pixel_bytes + turn * image.prefetch_bytes;
      for (std::size_t at = 0; at < image.prefetch_bytes; at += cache_line_bytes) __builtin_prefetch(share + at);
    };
    for (std::size_t i = 0; i < next.inputs.size(); ++i) prefetch(next.inputs[i], inputs_[i]);
    prefetch(next.output, output_);

    if (const Call& call = calls_[turn]; call.span != nullptr) {
      call.span(call.in, call.out, call.constants, count);
    } else {
      mask(slotted_.interpreted().instructions()[turn], pixels);
    }
  }
  write(now.output + skipped * output_.pixel_bytes, count);
}

void Interpreter::read(std::size_t index, const std::byte* from, std::size_t count) {
  const PixelProgram& program = slotted_.interpreted();
  const PixelProgram::Input& input = program.inputs()[index];
  const auto& [planes, channels, is_plain, pixel_bytes, prefetch_bytes] = inputs_[index];
  if (is_plain) {
    loops_.deinterleave(reinterpret_cast<const float*>(from), planes.data(), channels, count);
  } else if (channels == 1) {
    read_samples(program, input, loops_, from, planes[0], count);
  } else if (input.decoding_table) {
    loops_.decode_planes(&program.constants()[*input.decoding_table], reinterpret_cast<const std::uint8_t*>(from),
                         planes.data(), channels, count);
  } else {
    read_samples(program, input, loops_, from, interleaved_, count);
    loops_.deinterleave(interleaved_, planes.data(), channels, count);
  }
}

void Interpreter::mask(const PixelProgram::Instruction& mask, const Region& run) const {
  const Region inside = intersection(run, mask.bounds);
  const std::int64_t first = inside.empty() ? 0 : inside.x - run.x;
  for (std::size_t i = 0; i < mask.in.size(); ++i) {
    float* out = plane(mask.out[i]);
    if (inside != run) std::fill_n(out, run.width, 0.0f);
    std::copy_n(plane(mask.in[i]) + first, inside.width, out + first);
  }
}

void Interpreter::write(std::byte* to, std::size_t count) {
  const Format& format = slotted_.interpreted().output_format();
  const auto& [planes, channels, is_plain, pixel_bytes, prefetch_bytes] = output_;
  if (encodes_output_) return loops_.encode_srgb(planes[0], reinterpret_cast<std::uint8_t*>(to), count);
  if (is_plain) return loops_.interleave(planes.data(), reinterpret_cast<float*>(to), channels, count);
  if (channels > 1) loops_.interleave(planes.data(), interleaved_, channels, count);
  loops_.from_floats(format.type, writing_scale(format), channels > 1 ? interleaved_ : planes[0], to, count * channels);
}

}  // namespace kiln
