#include "ops/io/format_params.hpp"
#include "engine/registry.hpp"
#include "tests/ops/io/format_calls.hpp"
#include "tests/support/plugins.hpp"

#include <kiln/engine/module.hpp>

namespace kiln::test {

TEST_CASE("a format gets its own defaults, and refuses what only others can do", "[io]") {
  const auto given_to = [](const char* name, const std::vector<Setting>& settings = {}) {
    return io::save_params_for(io::format_for_saving(name), params_of_op("save", settings));
  };
  CHECK(given_to("a.exr").text("compression") == "deflate");
  CHECK(given_to("a.tif").text("compression") == "none");
  CHECK_FALSE(given_to("a.exr").is_set("compression"));
  CHECK(given_to("a.exr", {{"compression", "none"}}).text("compression") == "none");
  CHECK_THROWS_WITH(
      given_to("a.nrrd", {{"compression", "piz"}}),
      "NRRD cannot be written with compression=piz; it takes none or deflate; compression=piz applies only to OpenEXR");
  CHECK_THROWS_WITH(given_to("a.png", {{"tile", 8}}),
                    "PNG cannot be written with tile=8; tile applies only to OpenEXR");
  CHECK_THROWS_WITH(given_to("a.webp", {{"compression", "none"}}), Mentions("compression=none"));
  CHECK_THROWS_WITH(given_to("a.pam", {{"ascii", true}}), Mentions("ascii=true"));
  CHECK_NOTHROW(given_to("a.png", {{"tile", 0}, {"progressive", false}, {"smoothing", 9}, {"quality", 9}}));
}

TEST_CASE("a plugin's format adds parameters to load and save", "[io][plugin]") {
  const TemporaryFolder folder;
  const Image image = image_of({.width = 2, .height = 1}, encoded(1), Bytes{10, 200});
  Graph graph;
  const Node earlier = graph.source(image.pixels()).then("save", {{"path", folder / "earlier.dots"}});
  load_plugin(test_plugin("kinds"));

  CHECK(Params{find_op("save").params}.declaration("negative").doc == "For Dots: stores 0 for white.");
  CHECK(std::ranges::count(all_ops(), &find_op("save")) == 1);
  CHECK(&find_op("png-load") == &find_op("load"));
  save_image(image, folder / "a.dots", {{"negative", true}});
  CHECK(read_file(folder / "a.dots") == "DOTS\2\1\365\67");
  CHECK(same_samples(load_image(folder / "a.dots", {{"negative", true}}), image));

  CHECK_THROWS_WITH(save_image(image, folder / "a.png", {{"negative", true}}), Mentions("only to Dots"));
  CHECK_THROWS_WITH(save_image(image, folder / "b.dots", {{"progressive", true}}), Mentions("only to JPEG"));
  CHECK_THROWS_WITH(load_image(folder / "a.dots", {{"shrink", 2}}), Mentions("only to JPEG"));

  const Params of_earlier_node = io::save_params_for(io::format_for_saving("a.dots"), earlier.params());
  CHECK_FALSE(of_earlier_node.boolean("negative"));
}

TEST_CASE("the parameters of a plugin's format are checked as it loads", "[io][plugin]") {
  static constexpr Param common[]{{.name = "strip", .type = ParamType::boolean}};
  static constexpr Param other_type[]{{.name = "tile", .type = ParamType::text}};
  static constexpr Param out_of_range[]{{.name = "size", .initial = 9, .max = 5}};
  const auto offer = [](std::span<const Param> params) {
    register_plugin({.formats = {{.name = "Mine", .save_params = params}}});
  };
  CHECK_THROWS_WITH(offer(common), Mentions("Mine: `save` has the parameter 'strip' for every format"));
  CHECK_THROWS_WITH(offer(other_type), Mentions("Mine: another format has the parameter 'tile'"));
  CHECK_THROWS_WITH(offer(out_of_range), Mentions("Mine: size"));
  CHECK(std::ranges::count(all_file_formats(), "Mine", &FileFormat::name) == 0);
}

TEST_CASE("a module that is missing names its package", "[io]") {
  CHECK_THROWS_WITH(format_in({.name = "rare", .package = "librare-dev"}, "Rare"),
                    Mentions("no support for Rare") && Mentions("lib/libkiln-rare.so") && Mentions("librare-dev"));
}

}  // namespace kiln::test
