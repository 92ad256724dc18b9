#include "bench/bench.hpp"

#include "bench/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <random>

namespace kiln::bench {
namespace {

double seconds_of(const std::function<void()>& run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// Warms up once, then calls `sample` at least 5 times and for some 0.4 s.
void repeat(const std::function<void()>& warm_up, const std::function<void()>& sample) {
  warm_up();
  double spent = 0;
  for (int count = 0; count < 5 || (spent < 0.4 && count < 51); ++count) spent += seconds_of(sample);
}

/// The levels of a result, wherever they are.
struct Levels {
  std::vector<Image> on_host;
  std::vector<DeviceImage> on_device;

  std::size_t size() const { return on_host.size() + on_device.size(); }
  const ImageInfo& info(std::size_t level) const {
    return on_host.empty() ? on_device[level].info() : on_host[level].info();
  }
  Node source(std::size_t level) const {
    return on_host.empty() ? Graph{}.source(on_device[level]) : Graph{}.source(on_host[level]);
  }
};

double bytes_of(const Region& bounds, const Format& format) {
  return static_cast<double>(bounds.pixels()) * static_cast<double>(format.pixel_bytes());
}

}  // namespace

Work chain_of(std::string name, const Region& bounds, const Format& format, std::function<Node(const Node&)> ops) {
  return {std::move(name), bounds, format,
          [ops = std::move(ops)](const Graph& /*graph*/, const std::optional<Node>& input) { return ops(*input); }};
}

Work chain_of(std::string name, const Image& input, std::function<Node(const Node&)> ops) {
  Work work = chain_of(std::move(name), input.info().bounds, input.info().format, std::move(ops));
  work.input = input;
  return work;
}

std::vector<Suite>& suites() {
  static std::vector<Suite> all;
  return all;
}

RegisterSuite::RegisterSuite(Suite suite) noexcept { suites().push_back(suite); }

Bench::Bench(const std::string& device, std::string only, std::map<std::string, std::string> files)
    : engine_({.device = device}), device_(device), only_(std::move(only)), files_(std::move(files)) {
  if (device == "cpu") return;
  Report report;
  engine_.render(Graph{}.add("color"), {.region = {.width = 1, .height = 1}, .report = &report});
  device_name_ = report.device_name;
}

std::optional<std::string> Bench::file(const std::string& role) const {
  return files_.contains(role) ? std::optional{files_.at(role)} : std::nullopt;
}

void Bench::time(const Work& work) {
  if (!wants(work.name)) return;
  std::optional<Engine> own_engine;
  Engine& engine = work.threads == 0 ? engine_ : own_engine.emplace(EngineOptions{device_, work.threads});
  std::optional<Image> input = work.input;
  std::optional<DeviceImage> resident;
  if (!input && !work.input_bounds.empty()) input = noise(work.input_bounds, work.input_format);
  if (input && !on_cpu()) resident = engine.render_on_device(Graph{}.source(*input), {.format = work.input_format});

  Report report;
  const RenderOptions options{.format = work.result_format.value_or(work.input_format), .report = &report};
  Levels levels;
  std::vector<double> totals, preparations;
  const auto sample = [&] {
    // A new graph each time, so that no plan is reused.
    const Graph graph;
    std::optional<Node> source;
    if (input) source = resident ? graph.source(*resident) : graph.source(*input);
    const Node node = work.build(graph, source);
    levels = {};
    const double total = seconds_of([&] {
      if (on_cpu()) {
        levels.on_host = engine.render_levels(node, options);
      } else {
        levels.on_device = engine.render_levels_on_device(node, options);
      }
    });
    totals.push_back(total);
    preparations.push_back(report.planning_seconds);
  };
  const auto warm_up = [&] {
    sample();
    totals.clear();
    preparations.clear();
  };
  repeat(warm_up, sample);

  // A chain's first level is its input, so there it is the second that is checked, and the first is not written.
  const std::size_t first = levels.size() > 1 ? 1 : 0;
  check_result(work, input, first, engine, levels.source(first));
  const auto pixels = static_cast<double>(levels.info(0).bounds.pixels());
  Load load{pixels, bytes_of(work.input_bounds, work.input_format), work.multiply_adds * pixels};
  for (std::size_t level = first; level < levels.size(); ++level) {
    load.bytes += bytes_of(levels.info(level).bounds, *options.format);
  }
  print(work.name, "kiln", median_of(totals), load);
  if (work.prints_preparation) print(work.name + ", preparation", "kiln", median_of(preparations));
}

void Bench::time_peer(const std::string& work, const std::string& peer, const std::function<void()>& run,
                      Load load) const {
  if (!wants(work)) return;
  std::vector<double> times;
  repeat(run, [&] { times.push_back(seconds_of(run)); });
  print(work, peer, median_of(times), load);
}

void Bench::time_in_turn(const std::string& work, const std::map<std::string, std::function<void()>>& ways) const {
  constexpr int rounds = 5;
  if (!wants(work)) return;
  std::map<std::string, std::vector<double>> times;
  for (const auto& [who, run] : ways) run();
  for (int round = 0; round < rounds; ++round) {
    for (const auto& [who, run] : ways) times[who].push_back(seconds_of(run));
  }
  for (const auto& [who, seconds] : times) print(work, who, median_of(seconds));
}

const Image& Bench::noise(const Region& bounds, const Format& format) {
  if (noise_ && noise_->info().bounds == bounds && noise_->info().format == format) {
    return *noise_;
  }
  noise_.reset();
  Image image{{bounds, format}};
  const Format floats = format.working(format.light, format.alpha);
  // Each row is a window on one long run of random values. They stay clear of 0, where alpha would hide everything.
  std::vector<float> run((bounds.width + 4096) * format.channels());
  std::minstd_rand random;
  std::ranges::generate(run, [&] { return std::uniform_real_distribution<float>{0.1f, 1}(random); });
  for (std::int64_t z = bounds.z; z < bounds.back(); ++z) {
    for (std::int64_t y = bounds.y; y < bounds.bottom(); ++y) {
      const Region row{bounds.x, y, z, bounds.width, 1, 1};
      const auto* window = reinterpret_cast<const std::byte*>(&run[random() % 4096 * format.channels()]);
      convert(ConstPixels::packed(window, row, floats), image.pixels().part(row));
    }
  }
  return noise_.emplace(image);
}

void Bench::print(const std::string& work, const std::string& who, double seconds, Load load) const {
  fmt::print(R"({{"work": "{}", "who": "{}", "device": "{}", "ms": {:.4f}, )"
             R"("pixels": {}, "bytes": {}, "multiply_adds": {}}})"
             "\n",
             work, who, device_name_, seconds * 1e3, load.pixels, load.bytes, load.multiply_adds);
  std::fflush(stdout);
}

}  // namespace kiln::bench
