#include "engine/pixels/interpreter.hpp"

#include <kiln/engine/formula.hpp>

#include <algorithm>
#include <cassert>

namespace kiln {

bool is_plain_float(const Format& format) {
  return format.type == SampleType::f32 && reading_scale(format).is_identity();
}

void read_samples(const PixelProgram& program, const PixelProgram::Input& input, const SampleLoops& loops,
                  const std::byte* from, float* to, std::size_t pixels) {
  const auto channels = static_cast<std::size_t>(input.format.channels());
  const std::size_t count = pixels * channels;
  const SampleScale scale = reading_scale(input.format);
  if (!input.decoding_table) return loops.to_floats(input.format.type, scale, from, to, count);

  const float* table = &program.constants()[*input.decoding_table];
  const auto* codes = reinterpret_cast<const std::uint8_t*>(from);
#pragma GCC unroll 8
  for (std::size_t i = 0; i < count; ++i) to[i] = table[codes[i]];
  if (!input.format.has_alpha()) return;
  for (std::size_t i = channels - 1; i < count; i += channels) to[i] = static_cast<float>(codes[i]) * scale.scale;
}

SlottedProgram::SlottedProgram(PixelProgram program) : program_(std::move(program)), slots_(program_.plane_count()) {
  const auto& instructions = program_.instructions();
  std::vector<std::size_t> last_use(slots_.size(), 0);
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    for (const Plane plane : instructions[i].out) last_use[plane] = i;
    for (const Plane plane : instructions[i].in) last_use[plane] = i;
    uses_position_ |= instructions[i].formula != nullptr && instructions[i].formula->has_position;
  }
  for (const Plane plane : program_.output_planes()) last_use[plane] = instructions.size();

  for (Plane plane = 0; plane < PixelProgram::first_free; ++plane) slots_[plane] = plane;
  for (const auto& input : program_.inputs()) {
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

Interpreter::Interpreter(const SlottedProgram& slotted, Simd simd, Scratch& scratch)
    : slotted_(slotted),
      simd_(simd),
      loops_(sample_loops(simd)),
      planes_(scratch.floats(slotted.slot_count() * run_length)),
      interleaved_(scratch.floats(4 * run_length)) {
  // Formulas work on whole vectors, so the lanes past a run's end must hold numbers too.
  std::fill_n(planes_, slotted.slot_count() * run_length, 0.0f);
  std::fill_n(plane(PixelProgram::one), run_length, 1.0f);
}

void Interpreter::run(std::span<const std::byte* const> inputs, std::byte* output, const Region& pixels) {
  const auto count = static_cast<std::size_t>(pixels.width);
  assert(count <= run_length);
  const PixelProgram& program = slotted_.program();
  for (std::size_t i = 0; i < inputs.size(); ++i) read(program.inputs()[i], inputs[i], count);
  if (slotted_.uses_position()) {
    float* columns = plane(PixelProgram::column);
    const auto first = static_cast<int>(pixels.x);
    for (int x = 0; x < static_cast<int>(count); ++x) columns[x] = static_cast<float>(first + x);
    std::fill_n(plane(PixelProgram::row), count, static_cast<float>(pixels.y));
  }

  std::array<const float*, 32> in{};
  std::array<float*, 4> out{};
  std::size_t turn = 0;
  for (const auto& instruction : program.instructions()) {
    prefetch_next(inputs, output, count, turn++);
    if (instruction.formula == nullptr) {
      mask(instruction, pixels);
      continue;
    }
    for (std::size_t i = 0; i < instruction.in.size(); ++i) in.at(i) = plane(instruction.in[i]);
    for (std::size_t i = 0; i < instruction.out.size(); ++i) out.at(i) = plane(instruction.out[i]);
    instruction.formula->spans.at(static_cast<std::size_t>(simd_))(
        in.data(), out.data(), program.constants().data() + instruction.constants, count);
  }
  write(output, count);
}

void Interpreter::prefetch_next(std::span<const std::byte* const> inputs, const std::byte* output, std::size_t count,
                                std::size_t turn) const {
  const PixelProgram& program = slotted_.program();
  const std::size_t share = count / program.instructions().size() + 1;
  const auto prefetch = [&](const std::byte* run, const Format& format) {
    const std::size_t bytes = format.pixel_bytes();
    const std::byte* next = run + (count + turn * share) * bytes;
    for (std::size_t at = 0; at < share * bytes; at += 64) __builtin_prefetch(next + at);
  };
  for (std::size_t i = 0; i < inputs.size(); ++i) prefetch(inputs[i], program.inputs()[i].format);
  prefetch(output, program.output_format());
}

void Interpreter::read(const PixelProgram::Input& input, const std::byte* from, std::size_t count) {
  std::array<float*, 4> planes{};
  std::ranges::transform(input.planes, planes.begin(), [&](Plane p) { return plane(p); });
  const int channels = input.format.channels();
  if (is_plain_float(input.format)) {
    loops_.deinterleave(reinterpret_cast<const float*>(from), planes.data(), channels, count);
  } else if (channels == 1) {
    read_samples(slotted_.program(), input, loops_, from, planes[0], count);
  } else {
    read_samples(slotted_.program(), input, loops_, from, interleaved_, count);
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
  const Format& format = slotted_.program().output_format();
  std::array<const float*, 4> planes{};
  std::ranges::transform(slotted_.program().output_planes(), planes.begin(), [&](Plane p) { return plane(p); });
  const int channels = format.channels();
  if (is_plain_float(format)) return loops_.interleave(planes.data(), reinterpret_cast<float*>(to), channels, count);
  if (channels > 1) loops_.interleave(planes.data(), interleaved_, channels, count);
  loops_.from_floats(format.type, writing_scale(format), channels > 1 ? interleaved_ : planes[0], to, count * channels);
}

}  // namespace kiln
