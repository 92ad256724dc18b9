#include "engine/opencl/codegen.hpp"

#include "engine/tiles/edges.hpp"
#include "kernels/images.hpp"

#include <fmt/format.h>
#include <kiln/engine/formula.hpp>

#include <algorithm>
#include <cassert>

namespace kiln {
namespace {

std::string_view scalar_type(SampleType type) {
  assert(type != SampleType::f64);  // optional in OpenCL, so the planner converts it on the host
  constexpr std::array names{"uchar", "char", "ushort", "short", "uint", "int", "half", "float"};
  return names.at(static_cast<std::size_t>(type));
}

/// The suffix of an OpenCL vector type or function for that many channels, as in `float4`.
std::string width_suffix(std::size_t channels) { return channels == 1 ? "" : std::to_string(channels); }

std::string component(std::string_view vector, std::size_t channel, std::size_t channels) {
  return channels == 1 ? std::string{vector} : fmt::format("{}.s{}", vector, channel);
}

std::string variable(Plane plane) {
  constexpr std::array fixed{"0.0f", "1.0f", "(float)x", "(float)y", "(float)z"};
  return plane < fixed.size() ? fixed.at(plane) : fmt::format("v{}", plane);
}

std::string variables(const std::vector<Plane>& planes) {
  std::string list;
  for (const Plane plane : planes) list += (list.empty() ? "" : ", ") + variable(plane);
  return list;
}

/// The function of kernels/images.cl that applies an input's edge rule.
std::string_view index_function(const KernelInput& input) {
  if (input.is_mirrored_once) return "mirror_once_index";
  if (input.edge == Edge::loop) return "loop_index";
  return input.edge == Edge::mirror ? "mirror_index" : "clamp_index";
}

/// Collects the OpenCL C and the constants for some pixel programs. The names that it declares end in an underscore, so
/// that they do not clash with an op's.
class CodeWriter {
public:
  template <class... Arguments>
  void line(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    body_ += fmt::format(pattern, std::forward<Arguments>(arguments)...) + '\n';
  }

  /// Returns the number of the input's buffer.
  std::size_t declare_input(const Format& stored) {
    const std::size_t i = input_count_++;
    parameters_ += fmt::format("__global const {1}* restrict in{0}_, Box in{0}_held_, Box in{0}_bounds_, ", i,
                               scalar_type(stored.type));
    arguments_ += fmt::format("in{0}_, in{0}_held_, in{0}_bounds_, ", i);
    return i;
  }

  void declare_output(std::size_t i, const Format& stored) {
    parameters_ += fmt::format("__global {1}* restrict out{0}_, Box out{0}_held_, Box JOB{2}, ", i,
                               scalar_type(stored.type), index_suffix(i));
    arguments_ += fmt::format("out{0}_, out{0}_held_, JOB{1}, ", i, index_suffix(i));
  }

  void declare_job_region() {
    parameters_ += "Box JOB, ";
    arguments_ += "JOB, ";
  }

  /// Appends constants, and returns the index of the first.
  std::size_t add_constants(std::span<const float> values) {
    constants_.insert(constants_.end(), values.begin(), values.end());
    return constants_.size() - values.size();
  }

  /// The same for the constants of a program whose result is stored.
  std::size_t add_program_constants(const PixelProgram& program) {
    return first_program_constant_ = add_constants(program.constants());
  }

  /// Declares a program's inputs from the index `first` on as the next buffers, and reads them at x, y, z.
  void read_images(const PixelProgram& program, std::size_t first, std::size_t first_constant) {
    for (const PixelProgram::Input& input : std::span{program.inputs()}.subspan(first)) {
      // Clamping repeats a picture along z. Past its other sides the program masks it.
      read(input, declare_input(input.format), "clamp_index", first_constant);
    }
  }

  /// Defines the planes of a program's input from buffer `i`, where the function `index_of` finds x, y, z.
  void read(const PixelProgram::Input& input, std::size_t i, std::string_view index_of, std::size_t first_constant) {
    const std::size_t channels = input.planes.size();
    const std::string n = width_suffix(channels), type{scalar_type(input.format.type)}, raw = fmt::format("raw{}", i);
    line("  const uint at{0} = {1}(in{0}_held_, in{0}_bounds_, x, y, z);", i, index_of);
    if (input.format.type == SampleType::f16) {
      line("  const float{1} {2} = vload_half{1}(at{0}, in{0}_);", i, n, raw);
    } else if (channels == 3) {
      line("  const {1}3 {2} = vload3(at{0}, in{0}_);", i, type, raw);
    } else {
      line("  const {1}{2} {3} = ((__global const {1}{2}*)in{0}_)[at{0}];", i, type, n, raw);
    }
    const std::string scaling = scaling_by(reading_scale(input.format), input.format);
    for (std::size_t c = 0; c < channels; ++c) {
      const std::string name = variable(input.planes[c]), sample = component(raw, c, channels);
      if (input.decoding_table && c < static_cast<std::size_t>(input.format.colours)) {
        line("  const float {} = constants_[{} + {}];", name, first_constant + *input.decoding_table, sample);
      } else {
        line("  const float {} = (float){}{};", name, sample, scaling);
      }
    }
  }

  void compute(const PixelProgram& program, std::size_t first_constant) {
    for (const auto& [formula, in, out, constants, bounds] : program.instructions()) {
      const std::size_t k = first_constant + constants;
      const std::string result = fmt::format("r{}", out.front());
      if (formula != nullptr) {
        line("  const float{} {} = formula{}_({}{}constants_ + {});", width_suffix(out.size()), result,
             formula_number(*formula, in.size()), variables(in), in.empty() ? "" : ", ", k);
      } else {
        line("  const bool {} = between_((__global const int*)constants_ + {}, x, y, z);", result, k);
      }
      for (std::size_t c = 0; c < out.size(); ++c) {
        line("  const float {} = {};", variable(out[c]),
             formula != nullptr ? component(result, c, out.size())
                                : fmt::format("{} ? {} : 0.0f", result, variable(in[c])));
      }
    }
  }

  /// Stores a program's result in buffer `i`, at x, y, z.
  void write(const PixelProgram& program, std::size_t i) {
    const Format& format = program.output_format();
    const std::string n = width_suffix(format.channels()), type{scalar_type(format.type)};
    std::string value = fmt::format("(float{})({}){}", n, variables(program.output_planes()),
                                    scaling_by(writing_scale(format), format));
    if (is_integer(format.type)) value = fmt::format("convert_{}{}_sat_rte({})", type, n, value);
    line("  const uint to = box_index(out{0}_held_, x - out{0}_held_.x, y - out{0}_held_.y, z - out{0}_held_.z);", i);
    if (format.type == SampleType::f16) {
      line("  vstore_half{}_rte({}, to, out{}_);", n, value, i);
    } else if (format.channels() == 3) {
      line("  vstore3({}, to, out{}_);", value, i);
    } else {
      line("  ((__global {}{}*)out{}_)[to] = {};", type, n, i, value);
    }
  }

  /// Returns all the code, with fused multiply-adds turned off in it. A driver chooses which to fuse from the
  /// surrounding code, so the pixels would otherwise depend on the plan.
  GeneratedCode finish() && {
    return {fmt::format("{}\n#define IMAGES {}__global const float* restrict constants_\n"
                        "#define PASS_IMAGES {}constants_\n"
                        "#pragma OPENCL FP_CONTRACT OFF\n{}{}#pragma OPENCL FP_CONTRACT DEFAULT\n",
                        kernels::images, parameters_, arguments_, functions_, body_),
            std::move(constants_), first_program_constant_};
  }

private:
  std::string scaling_by(SampleScale scale, const Format& format) {
    if (scale.is_identity()) return {};
    if (!format.is_data()) return fmt::format(" * {:.8e}f", scale.scale);
    const std::size_t k = add_constants(std::array{scale.scale, scale.offset});
    return fmt::format(" * constants_[{}] + constants_[{}]", k, k + 1);
  }

  /// The number in the name of a formula's function. The function is defined on first use.
  std::size_t formula_number(const Formula& formula, std::size_t planes) {
    const std::size_t number = std::ranges::find(formulas_, &formula) - formulas_.begin();
    if (number < formulas_.size()) return number;
    formulas_.push_back(&formula);
    functions_ += fmt::format("static inline {} formula{}_(", formula.per_channel ? "float" : "float4", number);
    for (std::size_t p = 0; p < planes; ++p) functions_ += fmt::format("float p{}, ", p);
    functions_ += fmt::format("__global const float* restrict k) {{\n{}}}\n", formula.opencl);
    return number;
  }

  std::string parameters_, arguments_, functions_, body_;
  std::vector<const Formula*> formulas_;
  std::vector<float> constants_;
  std::size_t input_count_ = 0, first_program_constant_ = 0;
};

void write_load_function(CodeWriter& code, const KernelInput& input) {
  const PixelProgram& program = input.conversion;
  const std::size_t channels = program.output_planes().size();
  const std::size_t i = code.declare_input(program.inputs().front().format);
  const std::string name = index_suffix(i);
  code.line("typedef float{} pixel{};\n#define CHANNELS{} {}", width_suffix(channels), name, name, channels);
  code.line("#define load{0}(x, y, z) load{0}_(PASS_IMAGES, x, y, z)", name);
  code.line("static inline pixel{0} load{0}_(IMAGES, int x, int y, int z) {{", name);
  const std::size_t k = code.add_constants(program.constants());
  code.read(program.inputs().front(), i, index_function(input), k);
  code.compute(program, k);
  code.line("  const pixel{0} inside = (pixel{0})({1});", name, variables(program.output_planes()));
  if (is_constant(input.edge)) {
    const std::size_t outside = code.add_constants(edge_pixel(input.edge, program.output_format()));
    code.line("  return box_holds(in{}_held_, x, y, z) ? inside : vload4(0, constants_ + {}).s{};\n}}", i, outside,
              std::string_view{"0123"}.substr(0, channels));
  } else {
    code.line("  return inside;\n}}");
  }
}

void write_store_function(CodeWriter& code, std::size_t i, const PixelProgram& program) {
  const std::vector<Plane>& planes = program.inputs().front().planes;
  const std::string name = index_suffix(i);
  code.line("typedef float{} out_pixel{};\n#define OUT_CHANNELS{} {}", width_suffix(planes.size()), name, name,
            planes.size());
  code.line("#define store_inside{0}(x, y, z, value) store_inside{0}_(PASS_IMAGES, x, y, z, value)", name);
  code.line("static inline void store_inside{0}_(IMAGES, int x, int y, int z, out_pixel{0} value) {{", name);
  for (std::size_t c = 0; c < planes.size(); ++c) {
    code.line("  const float {} = {};", variable(planes[c]), component("value", c, planes.size()));
  }
  const std::size_t k = code.add_program_constants(program);
  code.read_images(program, 1, k);
  code.declare_output(i, program.output_format());
  code.compute(program, k);
  code.write(program, i);
  code.line("}}");
  code.line("#define store{0}(x, y, z, value) store{0}_(PASS_IMAGES, x, y, z, value)", name);
  code.line("static inline void store{0}_(IMAGES, int x, int y, int z, out_pixel{0} value) {{", name);
  code.line("  if (box_holds(JOB{0}, x, y, z)) store_inside{0}(x, y, z, value);\n}}", name);
}

}  // namespace

std::string index_suffix(std::size_t index) { return index == 0 ? "" : std::to_string(index); }

GeneratedCode area_prelude(std::span<const KernelInput> inputs, std::span<const PixelProgram> outputs,
                           bool has_job_region) {
  CodeWriter code;
  for (const KernelInput& input : inputs) write_load_function(code, input);
  for (std::size_t i = 0; i < outputs.size(); ++i) write_store_function(code, i, outputs[i]);
  if (has_job_region) code.declare_job_region();
  return std::move(code).finish();
}

GeneratedCode point_kernel(const PixelProgram& program) {
  CodeWriter code;
  code.line("static inline void compute_pixel(IMAGES, int x, int y, int z) {{");
  const std::size_t k = code.add_program_constants(program);
  code.read_images(program, 0, k);
  code.declare_output(0, program.output_format());
  code.compute(program, k);
  code.write(program, 0);
  code.line("}}");
  return std::move(code).finish();
}

}  // namespace kiln
