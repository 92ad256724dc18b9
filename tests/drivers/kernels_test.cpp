#include "engine/opencl/device.hpp"
#include "tests/drivers/driver.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/test_op.hpp"
#include "tests/support/testing.hpp"

#include <kiln/graph/text.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <regex>

namespace kiln::test {
namespace {

/// A chain that reaches some kernels, on an image that is just large enough for two of their work-groups.
struct Route {
  std::string chain;
  Format format;
  std::array<std::int64_t, 3> size;
  /// What it must launch with plain and with tuned kernels: the words of a LaunchLog, and a comma between launches.
  /// It is not run with those of which it expects nothing.
  std::string plain, tuned;
  double tolerance = 1e-5;
  /// Forces a size of tiles, for kernels that run only when the image is cut.
  std::int64_t tile = 0;
};

std::string convolution_by(const std::string& size, int weights, const char* first_weight) {
  std::string chain = "convolve3d normalize=true size=" + size + " weights=" + first_weight;
  for (int i = 1; i < weights; ++i) chain += "," + std::to_string(1 + i % 5);
  return chain;
}

std::string cube_of(int side, const char* first_weight) {
  return convolution_by(std::to_string(side), side * side * side, first_weight);
}

std::vector<Route> routes() {
  const std::string star = " d=M-1,3L19,5L2,21L9,-2L17,20Z";
  return {
      {"gaussian-blur std-dev=1", rgba, {122, 3, 1}, "blur_rows, blur_columns", "blur_marching RADIUS=4"},
      {"gaussian-blur std-dev=2 abyss-policy=loop", grey, {5, 18, 1}, "", "blur_marching RADIUS=7"},
      {"gaussian-blur std-dev=3 abyss-policy=mirror", grey_alpha, {5, 3, 1}, "", "blur_marching RADIUS=11"},
      {"gaussian-blur std-dev=4.4 abyss-policy=white", rgb, {5, 3, 1}, "", "blur_marching RADIUS=16"},
      {"gaussian-blur std-dev-x=5 std-dev-y=9", grey, {5, 3, 1}, "reduce, enlarge", "reduce_staged DOWN_X=2 DOWN_Y=4"},
      {"gaussian-blur std-dev-x=9 std-dev-y=1", grey, {5, 3, 1}, "", "reduce_staged DOWN_X=4 DOWN_Y=1"},
      {"gaussian-blur std-dev=0 std-dev-z=1", scalar_data, {3, 2, 9}, "filter_slices"},
      {"gaussian-blur std-dev=1 exposure exposure=1", rgba, {5, 3, 1}, "blur_columns", "blur_marching"},
      {"box-blur radius=16", rgba, {3, 2, 1}, "box_pass, block_means"},
      {"box-blur radius=17 crop width=20 height=2", rgba, {3, 2, 1}, "", "box_rows"},
      {"motion-blur-linear length=3 angle=30", rgba, {5, 3, 1}, "sum_taps"},
      {"motion-blur-linear length=14", rgba, {19, 3, 1}, "", "sum_staged_taps"},
      {"bilateral-filter blur-radius=1", rgba, {5, 3, 1}, "bilateral_filter", "staged_bilateral_filter"},
      {"pixelize size-x=3 size-y=2 norm=round", rgba, {7, 5, 1}, "block_means, paint_blocks"},
      {"edge algorithm=prewitt", rgba, {4, 9, 1}, "stencil HALO=0", "staged_stencil HALO=1", 1e-4},
      {"snn-mean radius=2", rgba, {30, 2, 1}, "", "staged_stencil HALO=2"},
      {"lens-distortion main=50", rgb, {18, 3, 1}, "remap AVERAGES=0", "remap 32x4"},
      {"whirl-pinch pinch=0.5", grey_alpha, {5, 4, 1}, "remap AVERAGES=1", "", 1e-4},
      {"edge-laplace", rgba, {4, 3, 1}, "stencil"},
      {"convolution-matrix b2=1 d5=2", rgba, {5, 3, 1}, "convolution_matrix"},

      {"denoise-dct sigma=20", encoded_rgba, {10, 9, 1}, "split_channels, denoise_columns, average_patches", "", 5e-3},
      {"domain-transform n-iterations=1", encoded_rgba, {10, 9, 1}, "recursive_pass"},
      {"lens-blur radius=2", rgb, {7, 5, 1}, "sum_disc_columns HAS_RADII=0, sum_disc_rows"},
      {"focus-blur blur-type=lens blur-radius=2", rgb, {7, 5, 1}, "sum_disc_columns HAS_RADII=1, sum_disc_rows"},
      {"rotate degrees=20 sampler=lohalo", grey, {5, 3, 1}, "warp TAPS=0", "", 1e-4},
      {"motion-blur-zoom", rgba, {5, 3, 1}, "remap HAS_TEXTURE=1"},
      {"distance-transform metric=chebyshev threshold-lo=0.1 normalize=false",
       grey,
       {34, 9, 1},
       "find_zeros NORM=2, find_nearest NORM=2"},
      {"long-shadow angle=70 length=4", rgba, {5, 3, 1}, "follow_beams, add_parts"},
      {"long-shadow angle=70 length=20", rgba, {2, 2, 1}, "clear_shadow", "", 1e-5, 4},
      {"oilify mask-radius=1 intensities=8", grey, {5, 3, 1}, "oilify"},
      {"edge-neon", rgba, {5, 3, 1}, "deriche_derivative", "", 1e-4},
      {"shift", rgba, {5, 3, 1}, "shift_lines"},
      {"path d=M-1,3L19,5L2,12 stroke=red stroke-width=5", rgba, {19, 9, 1}, "paint_dabs"},
      {"cubism tile-size=5", rgba, {19, 5, 1}, "paint_patches"},
      {"wind strength=3", rgba, {12, 3, 1}, "gather_lines, streak_lines, scatter_lines"},
      {"wind style=blast direction=bottom strength=2", rgb, {5, 9, 1}, "streak_lines"},

      {"noise-hurl repeat=2", rgba, {5, 6, 1}, "noise_hurl"},
      {"noise-rgb", rgba, {5, 3, 1}, "noise_rgb"},
      {"noise-pick repeat=2", rgba, {5, 3, 1}, "noise_walk"},
      {"noise-spread", rgba, {5, 3, 1}, "noise_spread"},

      {"erode size=7x7x3 shape=ball", scalar_data, {5, 4, 2}, "fold"},
      {"erode size=18x5x1", scalar_data, {5, 7, 1}, "sweep_block, fold", "fold_row"},
      {"threshold value=0.1 distance",
       scalar_data,
       {34, 9, 1},
       "note_zeros, note_words, find_zeros, note_nearest, find_nearest"},
      {"median size=3", scalar_data, {4, 3, 2}, "gather, merge_runs, slide, interleave", "select_by_network COUNT=27"},
      {"median size=19x19x1", scalar_data, {17, 2, 1}, "", "merge_runs, slide TEAM=8"},
      {"median-blur radius=1",
       grey_alpha,
       {33, 2, 1},
       "find_highlights, slide",
       "select_by_network BYTES=1",
       1.01 / 255},
      {"exposure exposure=2 median-blur radius=1", grey_alpha, {5, 2, 1}, "", "select_by_network BYTES=0", 1.01 / 255},

      {cube_of(3, "0"), scalar_data, {3, 17, 2}, "convolve_plain", "convolve_cube SIDE=3 DENSE=0"},
      {cube_of(5, "3"), scalar_data, {3, 2, 2}, "", "convolve_cube SIDE=5 DENSE=1"},
      {cube_of(4, "1"), scalar_data, {2, 1, 2}, "", "convolve_blocked BLOCK_Z=4"},
      {cube_of(2, "1"), rgba, {3, 9, 1}, "", "convolve_blocked BLOCK_Z=1 DENSE=1"},
      {convolution_by("12x12x3", 12 * 12 * 3, "1"),
       scalar_data,
       {2, 1, 1},
       "spectrum_columns GROUP=1, spectrum_rows, survey_windows, plan_finishes, forward_columns, forward_rows, "
       "convolve_depth, inverse_rows, inverse_columns GROUP=1"},
      {convolution_by("14x31x1", 14 * 31, "1"), grey_alpha, {2, 1, 1}, "convolve_rows", "convolve_rows GROUP=256"},
      {"nop id=heights watershed aux=[ ref=heights threshold value=0.9 ]",
       scalar_data,
       {6, 4, 2},
       "load_levels, drain, jump, clear_passes, find_pass_levels, find_pass_roots, overflow, find_inlets, "
       "cross_narrow_fronts, cross_wide_front, point_upstream, store_labels"},
      {"gradient-magnitude std-dev=1",
       scalar_data,
       {3, 9, 9},
       "derive_slices, derive_columns DIMENSIONS=3, derive_rows"},
      {"laplacian std-dev=1", rgb, {5, 3, 1}, "derive_columns DIMENSIONS=2, derive_rows"},
      {"slice axis=x", scalar_data, {3, 4, 2}, "turn"},
      {"project mode=mean", scalar_data, {3, 2, 4}, "project SAMPLES=0"},
      {"project", {.colours = 1, .light = Light::data, .type = SampleType::u32}, {3, 2, 4}, "project SAMPLES=2"},
      {"window",
       scalar_data,
       {5, 3, 1},
       "clear_cells, accumulate FOLD=0 LOCAL_WORDS=0, finish_reduction, set_constants, point_program",
       "accumulate FOLD=0 64x4"},
      {"threshold method=otsu",
       {.colours = 2, .light = Light::data},
       {66, 5, 1},
       "copy_ranges, clear_counts, count_samples SLOTS=0, store_values",
       "count_samples SLOTS=4096 64x4"},
      {"clahe size=3", scalar_data, {7, 5, 6}, "count_samples, apply_curves RGB=0", "count_samples SLOTS=4096"},
      {"clahe size=3", encoded_rgba, {7, 5, 1}, "apply_curves RGB=1"},

      {"nop id=scan threshold value=0.5 measure aux=[ ref=scan ]",
       scalar_data,
       {5, 3, 2},
       "clear_rows, tally_labels INTENSITIES=1, gather_rows"},

      {"threshold label connectivity=3 min-size=2",
       scalar_data,
       {34, 3, 2},
       "pack_words, count_runs, sum_in_groups, add_earlier_groups, start_runs, join_runs, weigh_pieces, "
       "find_kept_roots, number_pieces, paint_pieces",
       "pack_columns, sum_in_groups",
       0},
      {"threshold fill-holes", scalar_data, {5, 10, 1}, "describe_face, set_crossings", "", 0, 5},

      {"resize width=4 height=7",
       rgba,
       {7, 5, 1},
       "resize_rows BOTH_AXES=0, resize_columns",
       "resize_staged_rows BOTH_AXES=0"},
      {"resize width=11 height=2",
       grey,
       {40, 3, 1},
       "resize_columns BOTH_AXES=1, resize_rows",
       "resize_staged_rows BOTH_AXES=1"},
      {"resize width=4 height=7 filter=nearest", rgba, {7, 5, 1}, "resize_nearest"},
      {"mipmap", scalar_data, {128, 2, 1}, "halve_pictures KEPT_LEVELS=6", "halve_pictures KEPT_LEVELS=6 GROUP=64"},
      {"mipmap", rgba, {67, 5, 1}, "", "halve_pictures KEPT_LEVELS=3 GROUP=256 EVEN=0"},
      {"mipmap levels=3", grey, {68, 4, 1}, "halve_pictures KEPT_LEVELS=2", "halve_pictures KEPT_LEVELS=2 EVEN=1"},
      {"mipmap alpha-cutoff=0.5 levels=2",
       rgba,
       {5, 3, 1},
       "accumulate FOLD=1, accumulate FOLD=2, coverage_gain",
       "accumulate FOLD=1 64x4"},
      {"downsample axes=xyz", scalar_data, {5, 4, 3}, "halve_volume"},
      {"downsample axes=xyz filter=mode", scalar_data, {5, 4, 3}, "halve_by_mode"},
      {"downsample axes=xyz filter=nearest", scalar_data, {5, 4, 3}, "interpolate TAPS=1"},
      {"resample transform=1,0,0.1,0,0,1,0,0.3,0,0.2,1,0", rgba, {5, 9, 5}, "interpolate TAPS=2", "interpolate 32x2"},
      {"resample sampler=cubic transform=1,0,0,0.3,0,1,0,0,0,0,1,0.4",
       scalar_data,
       {3, 2, 2},
       "mirror_margin, interpolate TAPS=4"},
      {"multiply value=9 label-colors", scalar_data, {5, 3, 1}, "label_colors"},
      {"translate x=2 y=-1", rgba, {5, 3, 1}, "move"},
      {"pad all=1 color=red", rgba, {5, 3, 1}, "collage"},
      {"id=a join gap=1 aux=[ ref=a crop width=2 height=5 ]", rgba, {5, 3, 1}, "collage"},
      {"cube-map order=nx,ny,nz,px,py,pz", rgb, {3, 3, 6}, "gather_layers"},
      {"rotate degrees=20 sampler=nearest", rgba, {5, 3, 1}, "warp TAPS=1", "", 1e-4},
      {"rotate degrees=20", rgba, {18, 2, 1}, "warp TAPS=2 PERSPECTIVE=0", "warp 16x16", 1e-4},
      {"transform sampler=cubic transform=matrix(0.4,0.1,0.02,0,0.9,0,1,1,1)",
       rgba,
       {7, 3, 1},
       "warp TAPS=4 PERSPECTIVE=1",
       "",
       1e-4},
      {"load path=turned.hdr", rgb, {}, "move", "move 16x16"},
      {"block-encode compression=bc3", Format::rgba8(), {6, 5, 1}, "encode_blocks", "", 0},
      {"block-encode compression=bc6h quality=25", rgb, {5, 3, 1}, "encode_blocks", "", 0},
      {"block-encode compression=bc7 quality=25", Format::rgba8(), {5, 3, 1}, "encode_blocks", "", 0},

      {"contour-fill color=red" + star, rgba, {18, 9, 1}, "paint HAS_INPUT=1", "paint 16x16"},
      {"contour-fill color=red" + star, rgb, {7, 5, 1}, "paint"},
      {"contour-fill color=gray" + star, grey, {7, 5, 1}, "paint"},
      {"svg-load path=groups.svg", rgba, {}, "paint HAS_INPUT=0"},
      {"svg-load path=gradients.svg blend=linear", rgba, {}, "paint HAS_GRADIENTS=1"},
  };
}

Node follow(const Route& route, const TemporaryFolder& folder) {
  folder.write("turned.hdr",
               "#?RADIANCE\n\n+X 3 +Y 2\nabc\x80"
               "def\x80ghi\x80jkl\x80mno\x80pqr\x80");
  folder.write("groups.svg", R"(<svg xmlns="http://www.w3.org/2000/svg" width="18" height="5">
    <rect width="18" height="3.5" fill="teal"/>
    <g opacity="0.5"><circle cx="4" cy="2" r="3" fill="red"/><path d="M1 1L17 2L3 4Z" fill="gold"/></g></svg>)");
  folder.write("gradients.svg", R"svg(<svg xmlns="http://www.w3.org/2000/svg" width="18" height="5">
    <linearGradient id="a" x2=".4" spreadMethod="reflect"><stop/><stop offset="1" stop-color="gold"/></linearGradient>
    <radialGradient id="b" href="#a" r=".3" fx="0" spreadMethod="repeat"/>
    <rect width="18" height="3.5" fill="url(#a)"/><circle cx="14" cy="2" r="3" fill="url(#b)"/></svg>)svg");
  const Graph graph;
  ChainStart start{.folder = folder.path()};
  const auto [width, height, depth] = route.size;
  if (width > 0) start.input = graph.source(random_image({-2, 3, 0, width, height, depth}, route.format));
  const std::vector<std::string_view> words = words_of(route.chain);
  return read_chain(graph, {words.begin(), words.end()}, start);
}

void check_route(const Route& route, Kernels kernels, const std::string& launches) {
  if (launches.empty()) return;
  CAPTURE(launches);
  const TemporaryFolder folder;
  const LaunchLog log = check_on_driver(follow(route, folder), {}, kernels, route.tolerance, route.tile);
  for (const std::string_view launch : words_of(launches, ",")) {
    CAPTURE(launch);
    const std::vector<std::string_view> words = words_of(launch);
    CHECK(log.has({words.begin(), words.end()}));
  }
}

}  // namespace

TEST_CASE("every kernel and variant runs clean, and agrees with the CPU", "[.][kernels]") {
  for (const Route& route : routes()) {
    DYNAMIC_SECTION(route.chain.substr(0, 40) << " on " << to_string(route.format)) {
      if (has_small_groups()) {
        check_route(route, Kernels::tuned, route.plain);
      } else {
        check_route(route, Kernels::plain, route.plain);
        check_route(route, Kernels::tuned, route.tuned);
      }
    }
  }
}

TEST_CASE("a repeat runs clean, and agrees with the CPU", "[.][kernels]") {
  const Node spread = then_test_op(Graph{}.source(random_image({-2, 3, 0, 4, 3, 1}, scalar_data)), [](Expansion& node) {
    return node.add_repeat(node.input(), 9, [&](const Wire& state) {
      return node.add("dilate", {state}, {{"size", "3x3x1"}});
    });
  });
  CHECK(check_on_driver(spread, {}, Kernels::plain, 0).has({"find_change"}));
}

TEST_CASE("the kernel that measures a device does its multiply-adds", "[.][kernels]") {
  const std::unique_ptr<Device> device = open_opencl_device(std::nullopt);
  Image sums{{{.width = 64, .height = 4}, scalar_data}};
  const Tile tile = device->allocate(sums.info().bounds, scalar_data);
  const std::array<ClArgument, 2> arguments{ClBuffer{tile.memory.get()}, std::int32_t{2}};
  device->launch(read_file(KILN_KERNELS "/multiply_adds.cl"), {.kernel = "multiply_adds", .items = {64, 4, 1}},
                 {arguments});
  device->finish();
  device->download(tile, sums.pixels());
  // Two rounds turn v into v / 4 + 3 / 4, for v from 133 to 136.
  CHECK(sample(sums, 5, 2, 0, 0) == 137.5);
}

TEST_CASE("every kernel in the sources has a route", "[.][kernels]") {
  // No op launches these two, so they have tests of their own.
  std::set<std::string> routed{"find_change", "multiply_adds"}, declared;
  for (const Route& route : routes()) {
    const std::string launches = route.plain + "," + route.tuned;
    for (const std::string_view word : words_of(launches, ", ")) routed.emplace(word);
  }
  const std::regex kernel{R"(\b(?:__)?kernel [^\n]*void (\w+)\()"};
  for (const auto& file : std::filesystem::directory_iterator{KILN_KERNELS}) {
    const std::string source = read_file(file.path());
    for (std::sregex_iterator match{source.begin(), source.end(), kernel}, end; match != end; ++match) {
      const std::string name = (*match)[1];
      CAPTURE(file.path(), name);
      CHECK(routed.contains(name));
      CHECK(declared.insert(name).second);  // or the log could not tell the two apart
    }
  }
  CHECK_FALSE(declared.empty());
}

}  // namespace kiln::test
