#include "tests/support/catch.hpp"
#include "tests/support/exact_labels.hpp"

namespace kiln::test {
namespace {

const std::vector<std::uint32_t> saved_labels{0, 1, 200, 60000};

Node four_labels() { return Graph{}.source(exact_label_image({.width = 2, .height = 2}, saved_labels)); }

Node labels_from(const std::filesystem::path& file, std::vector<Argument> arguments = {}) {
  arguments.emplace_back("path", file);
  return Graph{}.add("load", arguments);
}

bool holds_labels(const Node& node) { return cpu().engine().describe(node).metadata.labels; }

TEST_CASE("saved labels load as labels, with their numbers", "[io][labels]") {
  const TemporaryFolder folder;
  const auto file =
      folder / GENERATE("a.tif", "a.ome.tif", "a.nii", "a.nrrd", "a.png", "a.pgm", "a.exr", "a.ktx2", "a.dds", "a.jxl");
  CAPTURE(file);
  cpu().engine().save(four_labels(), file);
  CHECK(holds_labels(labels_from(file)));
  CHECK(exact_labels_in(cpu().render(labels_from(file), {.format = exact_label_format})) == saved_labels);

  for (const Node& plain : {labels_from(file, {{"labels", false}}), labels_from(file).then("gaussian-blur")}) {
    const auto again = folder / ("again" + file.extension().string());
    cpu().engine().save(plain, again);
    CHECK_FALSE(holds_labels(labels_from(again)));
  }
}

TEST_CASE("labels stay labels in a format that can be lossy, unless loss is asked for", "[io][labels]") {
  const TemporaryFolder folder;
  const auto file = folder / GENERATE("a.webp", "a.avif", "a.jxl");
  CAPTURE(file);
  const std::vector<std::uint32_t> small{0, 1, 200, 7};
  const Node labels = Graph{}.source(exact_label_image({.width = 2, .height = 2}, small));
  cpu().engine().save(labels, file);
  CHECK(holds_labels(labels_from(file)));
  CHECK(exact_labels_in(cpu().render(labels_from(file), {.format = exact_label_format})) == small);
  cpu().engine().save(labels, file, {{"quality", 90}});
  CHECK_FALSE(holds_labels(labels_from(file)));
}

TEST_CASE("load labels=true speaks for a file that cannot", "[io][labels]") {
  const TemporaryFolder folder;
  cpu().engine().save(four_labels(), folder / "a.npy");
  CHECK_FALSE(holds_labels(labels_from(folder / "a.npy")));
  CHECK(holds_labels(labels_from(folder / "a.npy", {{"labels", true}})));

  const Region pixel{.width = 1, .height = 1};
  cpu().engine().save(Graph{}.source(flat_image(pixel, Format::grey8(), {7.0f / 255})), folder / "grey.png");
  CHECK(values(cpu().render(labels_from(folder / "grey.png", {{"labels", true}}))) == std::vector{7.0f});
  cpu().engine().save(Graph{}.source(random_image(pixel, Format::rgb8())), folder / "colour.png");
  CHECK_THROWS_WITH(holds_labels(labels_from(folder / "colour.png", {{"labels", true}})), Mentions("one channel"));
}

TEST_CASE("labels that a format cannot keep are refused, or come back as plain data", "[io][labels]") {
  const TemporaryFolder folder;
  CHECK_THROWS_WITH(cpu().engine().save(four_labels(), folder / "a.jpg"), Mentions("`label-colors`"));
  cpu().engine().save(four_labels().then("crop", {{"width", 2}, {"height", 1}}), folder / "a.jpg");
  CHECK_FALSE(holds_labels(labels_from(folder / "a.jpg")));
}

}  // namespace
}  // namespace kiln::test
