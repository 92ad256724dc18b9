// glow [PHOTO]: makes a picture glow, and then a few frames of video. docs/library.md walks through it.

#include <kiln/kiln.hpp>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <vector>

namespace {

kiln::Node add_glow(const kiln::Node& picture) {
  const kiln::Node halo = picture.then("gaussian-blur", {{"id", "halo"}, {"std-dev", 12}});
  return picture.then("add", {{"aux", halo.then("exposure", {{"exposure", -1}})}});
}

kiln::Node draw_star(const kiln::Graph& graph) {
  return graph.add("color", {{"value", "#101828"}})
      .then("crop", {{"width", 320}, {"height", 240}})
      .then("contour-fill", {{"d", "M160 40 L207 185 L84 95 H236 L113 185 Z"}, {"color", "gold"}});
}

void glow_picture(kiln::Engine& engine, const char* photo) {
  const kiln::Graph graph;
  const kiln::Node picture = photo != nullptr ? graph.load(photo) : draw_star(graph);
  const kiln::Node glowing = add_glow(picture);
  engine.save(glowing, "glow.png");

  graph.at("halo").set({"std-dev", 30});
  engine.save(glowing, "glow-wide.png");
  std::cout << kiln::to_xml(glowing);
}

void glow_video(kiln::Engine& engine) {
  constexpr int width = 640, height = 360, stride = 3 * width;
  std::vector<std::uint8_t> frame(stride * height), screen(4 * width * height);

  const auto camera = kiln::ConstPixels::picture(frame.data(), width, height, kiln::Format::bgr8(), stride);
  const auto display = kiln::Pixels::picture(screen.data(), width, height, kiln::Format::rgba8());
  const kiln::Node input = kiln::Graph{}.source(camera);
  const kiln::Node glowing = add_glow(input);

  for (int number = 0; number < 3; ++number) {
    std::fill_n(&frame[100 * number * stride], 20 * stride, 200);  // a real program would decode a frame here
    kiln::Report report;
    input.rebind(camera);
    engine.render_into(glowing, display, {.report = &report});
    std::cout << "frame " << number << (report.plan_reused ? ": the same plan\n" : ": planned\n");
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    kiln::Engine engine;
    glow_picture(engine, argc > 1 ? argv[1] : nullptr);
    glow_video(engine);
  } catch (const kiln::Error& error) {
    std::cerr << "glow: " << error.what() << '\n';
    return 1;
  }
}
