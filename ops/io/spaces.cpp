#include "ops/io/source.hpp"

#include <kiln/engine/formula.hpp>
#include <kiln/engine/op.hpp>
#include <kiln/formats/icc.hpp>
#include <kiln/formats/primaries.hpp>
#include <kiln/support/file_errors.hpp>

namespace kiln::io {
namespace {

constexpr Param space_params[]{
    {.name = "space-name",
     .type = ParamType::choice,
     .initial = "sRGB",
     .choices = space_choices,
     .example = "Display-P3",
     .doc = "A well-known space."},
    {.name = "path",
     .type = ParamType::path,
     .example = "monitor.icc",
     .doc = "An ICC profile for RGB or grey, in place of the name. The space of an image on aux outranks both."},
};

/// The channels and space that a profile's file describes.
Format format_of_profile_file(const std::filesystem::path& path, const Warn& warn) {
  constexpr std::uint64_t most_bytes = 64 << 20;
  const auto file = file_source(path);
  if (file->size() > most_bytes) throw Error("it is larger than 64 MiB, so it is no ICC profile");
  std::vector<std::byte> icc(file->size());
  file->read(0, icc);
  const int colours = colours_of_output_profile(icc);
  Format format{.colours = colours, .space = space_of_profile(icc, colours, warn)};
  if (!format.space) throw Error("the profile is damaged");
  return format;
}

/// The input's channels, as encoded floats in the space that the node names.
Format target_format(const Expansion& node) {
  require_colour(node.input());
  const Params& params = node.params();
  Format format = node.input().format().working(Light::encoded, Alpha::straight);
  if (const auto& aux = node.optional_aux()) {
    require_colour(*aux);
    format.space = aux->format().space;
  } else if (params.has("path") && !params.text("path").empty()) {
    const Source source{params.text("path")};
    const Format profile = naming(source.name(), [&] { return format_of_profile_file(source.file(), node.warn()); });
    format.colours = profile.colours;
    format.space = profile.space;
  } else {
    format.space = named_space(params.text("space-name"));
  }
  return format;
}

struct ConvertSpace {
  static constexpr OpInfo info{.name = "convert-space",
                               .summary = "Converts to another colour space or profile, keeping the colours.",
                               .aux = Pad::optional,
                               .tolerance = 1e-4};
  static constexpr std::span<const Param> params = space_params;

  static Wire expand(Expansion& node) {
    Format format = target_format(node);
    format.light = Light::linear;
    return node.add_copy(node.input(), format, node.input().bounds());
  }
};

struct CastSpace {
  static constexpr OpInfo info{.name = "cast-space",
                               .summary = "Assigns another colour space or profile, keeping the encoded values.",
                               .aux = Pad::optional};
  static constexpr std::span<const Param> params = space_params;

  template <class F>
  static F channel(F in) {
    return in;
  }

  static Wire expand(Expansion& node) {
    const Format format = target_format(node);
    Format before = format;
    before.space = node.input().format().space;
    return node.add_point(formula_of<CastSpace>(), {.inputs = {{node.input(), before}}, .format = format});
  }
};

const RegisterOp<ConvertSpace> convert_space;
const RegisterOp<CastSpace> cast_space;

}  // namespace
}  // namespace kiln::io
