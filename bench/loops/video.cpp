// kiln-video DEVICE FRAMES CHAIN...      Plays 1080p frames from memory to memory. bench/devices.py times the process.

#include <kiln/kiln.hpp>

#include <algorithm>
#include <iostream>
#include <random>

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const int frames = std::stoi(arguments.at(1));
  kiln::Engine engine{{.device = arguments.at(0)}};

  constexpr std::int64_t width = 1920, height = 1080, channels = 4;
  std::vector<std::uint8_t> frame(width * height * channels), screen(frame.size());
  std::ranges::generate(frame, std::minstd_rand{});
  const auto camera = kiln::ConstPixels::picture(frame.data(), width, height, kiln::Format::bgra8());
  const auto display = kiln::Pixels::picture(screen.data(), width, height, kiln::Format::bgra8());

  const kiln::Graph graph;
  const kiln::Node input = graph.source(camera);
  const kiln::Node result = kiln::read_chain(graph, std::vector(arguments.begin() + 2, arguments.end()), {input});
  kiln::Report report;
  int on_device = 0;
  for (int i = 0; i < frames; ++i) {
    input.rebind(camera);
    engine.render_into(result, display, {.report = &report});
    on_device += report.kernel_launches > 0 ? 1 : 0;
  }
  std::cout << on_device << " of " << frames << " frames used the device\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << "kiln-video: " << error.what() << '\n';
  return 1;
}
