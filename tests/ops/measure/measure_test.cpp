#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace kiln::test {
namespace {

using Numbers = std::vector<double>;

/// An image of data with exactly these samples.
template <class Sample>
Image image_of_samples(const Region& bounds, SampleType type, const std::vector<Sample>& samples,
                       const Metadata& metadata = {}) {
  Image image{{bounds, {.colours = 1, .light = Light::data, .type = type}, metadata}};
  std::ranges::copy(samples, reinterpret_cast<Sample*>(image.pixels().data));
  return image;
}

Image u32_labels(const Region& bounds, const std::vector<std::uint32_t>& labels, const Metadata& metadata = {}) {
  return image_of_samples(bounds, SampleType::u32, labels, metadata);
}

Image float_samples(const Region& bounds, const std::vector<float>& samples, const Metadata& metadata = {}) {
  return image_of_samples(bounds, SampleType::f32, samples, metadata);
}

Node measuring(const Image& labels, const std::optional<Image>& intensities = {}) {
  const Graph graph;
  Node node = graph.source(labels).then("measure");
  if (intensities) node.set({"aux", graph.source(*intensities)});
  return node;
}

ValueTable table_on(const std::string& device, const Node& node, std::int64_t tile = 0) {
  Report report;
  ValueTable table = (device == "cpu" ? cpu() : backends().back()).engine(tile).values(node, {.report = &report});
  CHECK((report.kernel_launches > 0) == (device != "cpu"));
  return table;
}

std::string names_of_columns(const ValueTable& table) {
  std::string names;
  for (const ValueTable::Column& column : table.columns) names += (names.empty() ? "" : " ") + column.name;
  return names;
}

}  // namespace

TEST_CASE("measure gives a row for each label, in rising order", "[measure]") {
  const std::string device = GENERATE("cpu", "opencl");
  const std::int64_t tile = GENERATE(0, 1, 2);
  const Region bounds{-5, 10, 3, 3, 2, 2};
  // As a float, this is the same as its neighbour.
  constexpr std::uint32_t large = 4000000001;
  const Image labels =
      u32_labels(bounds, {large, 7, 7, 0, 0, 7, large - 1, 0, 0, large, 0, 7}, {.spacing = {{0.5, 2, 3}}});
  const Image intensities = float_samples(bounds, {1, 2, -3, 99, 99, 4, 5, 99, 99, 6, 99, 8});

  const ValueTable table = table_on(device, measuring(labels, intensities), tile);
  CHECK(names_of_columns(table) == "label voxels volume x y z min_x min_y min_z max_x max_y max_z mean min max sum");
  CHECK(table["label"] == Numbers{7, large - 1, large});
  CHECK(table["voxels"] == Numbers{4, 1, 2});
  CHECK(table["volume"] == Numbers{12, 3, 6});
  CHECK(table["x"] == Numbers{-3.25, -5, -5});
  CHECK(table["y"] == Numbers{10.5, 10, 10.5});
  CHECK(table["z"] == Numbers{3.25, 4, 3.5});
  CHECK(table["min_x"] == Numbers{-4, -5, -5});
  CHECK(table["min_y"] == Numbers{10, 10, 10});
  CHECK(table["min_z"] == Numbers{3, 4, 3});
  CHECK(table["max_x"] == Numbers{-3, -5, -5});
  CHECK(table["max_y"] == Numbers{11, 10, 11});
  CHECK(table["max_z"] == Numbers{4, 4, 4});
  CHECK(table["mean"] == Numbers{2.75, 5, 3.5});
  CHECK(table["min"] == Numbers{-3, 5, 1});
  CHECK(table["max"] == Numbers{8, 5, 6});
  CHECK(table["sum"] == Numbers{11, 5, 7});
}

TEST_CASE("measure sums exactly, and rounds once", "[measure]") {
  using Limits = std::numeric_limits<float>;
  const std::string device = GENERATE("cpu", "opencl");
  const float huge = Limits::max(), tiny = Limits::denorm_min();
  const auto [samples, sum] = GENERATE_COPY(table<std::vector<float>, double>({
      {{huge, 1, -huge}, 1},
      {{huge, huge, huge}, 3.0 * huge},
      {{1, -tiny, -1}, -double{tiny}},
      {{0x1p53f, 1, 0}, 0x1p53},
      {{0x1p53f, 1, tiny}, 0x1p53 + 2},
      {std::vector<float>(1000, 131071), 131071000},
  }));
  const Region column{0, 0, 0, 1, std::ssize(samples), 1}, row{0, 0, 0, std::ssize(samples), 1, 1};
  for (const Region& bounds : {column, row}) {
    const Image labels = u32_labels(bounds, std::vector<std::uint32_t>(samples.size(), 1));
    CHECK(table_on(device, measuring(labels, float_samples(bounds, samples)))["sum"] == Numbers{sum});
  }
}

TEST_CASE("a NaN or an infinity reaches only the intensities of its own label", "[measure]") {
  const std::string device = GENERATE("cpu", "opencl");
  const float nan = std::numeric_limits<float>::quiet_NaN(), infinity = std::numeric_limits<float>::infinity();
  const Region bounds{0, 0, 0, 10, 1, 1};
  const ValueTable table =
      table_on(device, measuring(u32_labels(bounds, {1, 1, 2, 2, 3, 3, 4, 4, 5, 0}),
                                 float_samples(bounds, {1, nan, -nan, 1, -infinity, infinity, 1, infinity, 2, nan})));
  for (const char* name : {"mean", "min", "max", "sum"}) {
    CHECK(std::isnan(table[name][0]));
    CHECK(std::isnan(table[name][1]));
    CHECK(table[name][4] == 2);
  }
  CHECK(std::isnan(table["sum"][2]));
  CHECK(table["min"][2] == -infinity);
  CHECK(table["mean"][3] == infinity);
  CHECK(table["min"][3] == 1);
}

TEST_CASE("measure takes a label for each voxel, in any order", "[measure]") {
  const std::string device = GENERATE("cpu", "opencl");
  const Region bounds{0, 0, 0, 300, 3, 2};
  std::vector<std::uint32_t> labels(bounds.pixels());
  for (std::uint32_t i = 0; i < labels.size(); ++i) labels[i] = (i + 1) * 2654435761U;
  const ValueTable table = table_on(device, measuring(u32_labels(bounds, labels), random_image(bounds, scalar_data)));
  REQUIRE(table.rows() == labels.size());
  CHECK(std::ranges::is_sorted(table["label"]));
  std::vector<std::uint32_t> painted(labels.size());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const double index = (table["z"][row] * 3 + table["y"][row]) * 300 + table["x"][row];
    painted.at(static_cast<std::size_t>(index)) = static_cast<std::uint32_t>(table["label"][row]);
  }
  CHECK(painted == labels);
}

TEST_CASE("measure reads labels from any type that holds them", "[measure]") {
  const Region bounds{0, 0, 0, 3, 1, 1};
  const auto labels_in = [](const Image& image) { return table_on("cpu", measuring(image))["label"]; };
  CHECK(labels_in(image_of_samples<std::uint8_t>(bounds, SampleType::u8, {255, 0, 3})) == Numbers{3, 255});
  CHECK(labels_in(image_of_samples<std::int32_t>(bounds, SampleType::i32, {INT32_MAX, 0, 3})) == Numbers{3, INT32_MAX});
  CHECK(labels_in(float_samples(bounds, {4e9f, -0.0f, 3})) == Numbers{3, 4e9});
  CHECK(labels_in(image_of_samples<double>(bounds, SampleType::f64, {4000000001, 0, 3})) == Numbers{3, 4000000001});
  CHECK(labels_in(make_image(bounds, Format::grey8(), [](auto x, auto...) { return x * 77 / 255.0; })) ==
        Numbers{77, 154});
}

TEST_CASE("measure refuses samples that are no labels", "[measure]") {
  const std::string device = GENERATE("cpu", "opencl");
  const Region bounds{0, 0, 0, 2, 1, 1};
  const Image intensities = float_samples(bounds, {1, 2});
  for (const auto& [sample, text] : {std::pair{1.5f, "1.5"},
                                     {-1.0f, "-1"},
                                     {1e-40f, "1e-40"},
                                     {0x1p32f, "4294967"},
                                     {std::numeric_limits<float>::quiet_NaN(), "nan"}}) {
    CHECK_THROWS_WITH(table_on(device, measuring(float_samples(bounds, {1, sample}), intensities)),
                      Mentions("measure") && Mentions(std::string{"holds "} + text) && Mentions("whole numbers"));
  }
  CHECK_THROWS_WITH(table_on("cpu", measuring(image_of_samples<std::int32_t>(bounds, SampleType::i32, {1, -2}))),
                    Mentions("holds -2"));
  CHECK_THROWS_WITH(table_on("cpu", measuring(image_of_samples<double>(bounds, SampleType::f64, {1, 2.5}))),
                    Mentions("holds 2.5"));
}

TEST_CASE("measure refuses inputs that do not fit together", "[measure]") {
  const Region bounds{0, 0, 0, 2, 1, 1};
  const Image labels = u32_labels(bounds, {1, 2}, {.spacing = {{1, 1, 1}}});
  const auto describe = [](const Node& node) { cpu().engine().describe(node); };
  CHECK_THROWS_WITH(describe(measuring(labels, float_samples(bounds, {1, 2}, {.spacing = {{2, 1, 1}}}))),
                    Mentions("spacing") && Mentions("aux"));
  CHECK_THROWS_WITH(describe(measuring(labels, float_samples({1, 0, 0, 2, 1, 1}, {1, 2}))), Mentions("does not cover"));
  CHECK_THROWS_WITH(describe(measuring(labels, float_samples({0, 0, 0, 2, 1, 2}, {1, 2, 3, 4}))),
                    Mentions("aux is a volume"));
  CHECK_THROWS_WITH(describe(measuring(random_image(bounds, rgb))), Mentions("one channel"));
  CHECK_THROWS_WITH(describe(Graph{}.source(labels).then("tile").then("measure")), Mentions("unbounded"));
}

TEST_CASE("an image without labels gives columns without rows", "[measure]") {
  const ValueTable table = table_on("cpu", measuring(u32_labels({0, 0, 0, 2, 1, 1}, {0, 0})));
  CHECK(names_of_columns(table) == "label voxels volume x y z min_x min_y min_z max_x max_y max_z");
  CHECK(table.rows() == 0);
  CHECK(table_on("cpu", measuring(u32_labels({}, {}))) == table);
}

TEST_CASE("each channel of the intensities has columns of its own", "[measure]") {
  const std::string device = GENERATE("cpu", "opencl");
  const Region bounds{0, 0, 0, 3, 1, 1};
  const Image intensities = make_image(bounds, {.colours = 3, .light = Light::data},
                                       [](auto x, auto, auto, int channel) { return 10 * channel + x; });
  const ValueTable table = table_on(device, measuring(u32_labels(bounds, {1, 1, 2}), intensities));
  CHECK_THAT(names_of_columns(table), Mentions("max_z mean_0 min_0 max_0 sum_0 mean_1"));
  CHECK(table["mean_0"] == Numbers{0.5, 2});
  CHECK(table["min_1"] == Numbers{10, 12});
  CHECK(table["sum_2"] == Numbers{41, 22});
}

TEST_CASE("the volume in a picture, or in pages, is an area", "[measure]") {
  const Metadata spaced{.spacing = {{0.5, 3, 7}}}, paged{.spacing = {{0.5, 3, 7}}, .paged = true};
  CHECK(table_on("cpu", measuring(u32_labels({0, 0, 0, 2, 1, 1}, {1, 1}, spaced)))["volume"] == Numbers{3});
  CHECK(table_on("cpu", measuring(u32_labels({0, 0, 0, 1, 1, 2}, {1, 1}, paged)))["volume"] == Numbers{3});
  CHECK(table_on("cpu", measuring(u32_labels({0, 0, 0, 1, 1, 2}, {1, 1})))["volume"] == Numbers{2});
}

TEST_CASE("the manual's example of values gives the mean of each label", "[measure]") {
  const Region bounds{0, 0, 0, 3, 1, 1};
  const Image labels = u32_labels(bounds, {1, 1, 2}), scan = float_samples(bounds, {1, 2, 7});
  const Graph graph;
  Engine& engine = cpu().engine();
  const Node cells = graph.source(labels).then("measure", {{"aux", graph.source(scan)}});
  const ValueTable table = engine.values(cells);
  const std::vector<double>& means = table["mean"];
  CHECK(means == Numbers{1.5, 7});
}

TEST_CASE("only running the graph writes the table, and reports it", "[measure]") {
  const TemporaryFolder folder;
  const Node measured = measuring(u32_labels({0, 0, 0, 2, 1, 1}, {1, 2}));
  const Node unsaved = measured.then("measure");
  measured.set({"path", folder / "cells.csv"});
  Engine& engine = cpu().engine();

  const ValueTable table = engine.values(measured);
  CHECK(table["voxels"] == Numbers{1, 1});
  CHECK(values(engine.render(unsaved)) == std::vector<float>{1, 2});
  CHECK(is_empty(folder.path()));

  Report report;
  engine.run(measured.graph(), {.report = &report});
  CHECK(exists(folder / "cells.csv"));
  CHECK(std::ranges::count(report.nodes, table, &Report::Entry::values) == 2);
}

}  // namespace kiln::test
