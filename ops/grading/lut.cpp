#include "ops/grading/channel_tables.hpp"
#include "ops/grading/cube_file.hpp"
#include "ops/io/source.hpp"

#include <kiln/engine/colour_cube.hpp>
#include <kiln/engine/formula.hpp>
#include <kiln/engine/op.hpp>
#include <kiln/support/file_errors.hpp>

#include <span>
#include <string>
#include <utility>
#include <vector>

namespace kiln::grading {
namespace {

/// The constants of both formulas. `low` and `scale` bring the table's domain to 0..1.
template <class F>
struct TableShape {
  F size;
  Rgba<F> low, scale;

  Rgba<F> within_domain(const Rgba<F>& in) const { return (in - low) * scale; }
};

struct ThroughChannels {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, TableShape<F> shape, Table<F> table) {
    return look_up_channels(shape.within_domain(in), shape.size, table);
  }
};

struct ThroughCube {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, TableShape<F> shape, Table<F> table) {
    return look_up_in_cube(shape.within_domain(in), shape.size, table);
  }
};

Wire add_lookup(Expansion& node, const Wire& image, const Formula& formula, LookupTable table, bool adds_colour) {
  const Domain& domain = table.domain;
  const auto scale = [&](std::size_t c) { return 1 / (domain.high.at(c) - domain.low.at(c)); };
  const TableShape<Constant> shape{
      table.size, {domain.low[0], domain.low[1], domain.low[2], 0}, {scale(0), scale(1), scale(2), 1}};
  Format format = image.format().working(Light::encoded, Alpha::straight);
  if (adds_colour) format.colours = 3;
  return node.add_point(formula, {{{image, format}}, format, constants_of(shape), std::move(table.samples)});
}

CubeFile load_cube_file(const std::string& location, const Warn& warn) {
  constexpr std::uint64_t most_bytes = 512 << 20;
  if (location.empty()) throw Error("the parameter 'path' must name a .cube file");
  const io::Source source{location};
  return naming(source.name(), [&] {
    const auto file = source.open();
    if (file->size() > most_bytes) throw Error("it is larger than 512 MiB, which is the limit for a .cube file");
    std::string text(file->size(), '\0');
    file->read(0, std::as_writable_bytes(std::span{text}));
    return read_cube_file(text, warn_naming(source.name(), warn));
  });
}

struct Lut {
  static constexpr OpInfo info{.name = "lut",
                               .summary = "Maps encoded colours through the lookup table of a .cube file."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "path", .type = ParamType::path, .required = true, .example = "look.cube",
       .doc = "The .cube file. It holds a 1-D table, a 3-D table, or both."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    require_colour(node.input());
    CubeFile file = load_cube_file(node.params().text("path"), node.warn());
    Wire image = node.input();
    if (file.channels) {
      const Domain& domain = file.channels->domain;
      const bool is_neutral = keeps_grey(file.channels->samples) && keeps_grey(domain.low) && keeps_grey(domain.high);
      image = add_lookup(node, image, formula_of<ThroughChannels>(), *std::move(file.channels), !is_neutral);
    }
    if (file.cube) image = add_lookup(node, image, formula_of<ThroughCube>(), *std::move(file.cube), true);
    return image;
  }
};

const RegisterOp<Lut> lut;

}  // namespace
}  // namespace kiln::grading
