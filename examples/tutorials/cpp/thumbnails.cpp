// thumbnails PHOTO: makes several thumbnails of a photo. docs/tutorials/cpp.md walks through it.

#include <kiln/kiln.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <iostream>
#include <vector>

namespace {

constexpr int side = 200;

kiln::Node shrink(const kiln::Node& photo) {
  return photo.then("resize", {{"width", side}, {"height", side}, {"fit", "inside"}});
}

kiln::Node make_square(const kiln::Node& photo) {
  const kiln::Node backdrop = photo.then("resize", {{"width", side}, {"height", side}, {"fit", "cover"}})
                                  .then("gaussian-blur", {{"std-dev", 8}})
                                  .then("exposure", {{"id", "dim"}, {"exposure", 0}});
  return backdrop.then("place", {{"aux", shrink(photo)}, {"anchor", "center"}});
}

constexpr int bins = 64;
using Histogram = std::array<int, bins>;

Histogram count_greys(kiln::Engine& engine, const kiln::Node& square) {
  std::vector<std::uint8_t> greys(side * side);
  engine.render_into(square, kiln::Pixels::picture(greys.data(), side, side, kiln::Format::grey8()));

  Histogram counts{};
  for (const int grey : greys) ++counts[grey * bins / 256];
  return counts;
}

void save_with_chart(kiln::Engine& engine, const kiln::Node& square, const Histogram& counts) {
  constexpr int height = 28;
  const int most = std::ranges::max(counts);
  std::vector<std::uint8_t> bars(bins * height);
  for (int x = 0; x < bins; ++x) {
    for (int y = height - counts[x] * height / most; y < height; ++y) bars[y * bins + x] = 255;
  }

  const auto view = kiln::ConstPixels::picture(bars.data(), bins, height, kiln::Format::grey8());
  const kiln::Node chart = square.graph().source(view);
  engine.save(square.then("place", {{"aux", chart}, {"margin", 3}}), "chart.png");
}

void make_thumbnails(const char* file) {
  kiln::Engine engine;
  const kiln::Graph graph;
  const kiln::Node photo = graph.load(file);
  engine.save(shrink(photo), "small.png");

  const kiln::Node square = make_square(photo);
  engine.save(square, "square.png");

  graph.at("dim").set({"exposure", -2});
  engine.save(square, "dark.png");

  save_with_chart(engine, square, count_greys(engine, square));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: thumbnails PHOTO\n";
    return 2;
  }

  try {
    make_thumbnails(argv[1]);
  } catch (const kiln::Error& error) {
    std::cerr << "thumbnails: " << error.what() << '\n';
    return 1;
  }
}
