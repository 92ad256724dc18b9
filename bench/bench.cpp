#include "bench/bench.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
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

/// Warms up once, then calls `sample` at least 3 times and for about a second.
void repeat(const std::function<void()>& warm_up, const std::function<void()>& sample) {
  warm_up();
  double spent = 0;
  for (int count = 0; count < 3 || (spent < 1 && count < 51); ++count) spent += seconds_of(sample);
}

Engine baseline_engine() { return Engine{{.device = "cpu", .simd = Simd::baseline}}; }

/// The largest difference in a window at the far corner of a result, where edges and odd tiles meet.
double corner_error(Engine& engine, const Node& result, const Node& expected, const Format& format) {
  Engine baseline = baseline_engine();
  const Region all = engine.describe(result).bounds;
  const RenderOptions corner{.region = {all.right() - 200, all.bottom() - 100, all.back() - 3, 200, 100, 3},
                             .format = format.working(format.light, format.alpha)};
  const Image found = engine.render(result, corner);
  const Image wanted = baseline.render(expected, corner);
  const auto* a = reinterpret_cast<const float*>(found.pixels().data);
  const auto* b = reinterpret_cast<const float*>(wanted.pixels().data);
  double worst = 0;
  for (std::int64_t i = 0; i < found.info().bounds.pixels() * format.channels(); ++i) {
    const double error = std::abs(a[i] - b[i]) / std::max(1.0f, std::abs(b[i]));
    if (!(error <= worst)) worst = std::isnan(error) ? HUGE_VAL : error;
  }
  return worst;
}

}  // namespace

std::vector<Suite>& suites() {
  static std::vector<Suite> all;
  return all;
}

RegisterSuite::RegisterSuite(Suite suite) noexcept { suites().push_back(suite); }

Bench::Bench(const std::string& device, std::string only, std::map<std::string, std::string> files)
    : engine_({.device = device}), only_(std::move(only)), files_(std::move(files)) {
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
  const Graph graph;
  std::optional<Node> on_host, resident;
  if (!work.input_bounds.empty()) resident = on_host = graph.source(noise(work.input_bounds, work.input_format));
  if (on_host && !on_cpu()) resident = graph.source(engine_.render_on_device(*on_host, {.format = work.input_format}));
  const Node node = work.build(graph, resident);

  Report report;
  const RenderOptions options{.format = work.result_format.value_or(work.input_format), .report = &report};
  std::vector<Image> on_cpu_levels;
  std::vector<DeviceImage> device_levels;
  const auto render = [&] {
    if (!on_cpu()) {
      device_levels.clear();
      device_levels = engine_.render_levels_on_device(node, options);
    } else {
      on_cpu_levels.clear();
      on_cpu_levels = engine_.render_levels(node, options);
    }
  };

  std::vector<double> totals, preparations;
  repeat(render, [&] {
    const double total = seconds_of(render);
    totals.push_back(work.preparation_apart ? report.running_seconds : total);
    preparations.push_back(report.planning_seconds);
  });

  // A chain's first level is its input, so there it is the second that is checked.
  const std::size_t level = on_cpu_levels.size() + device_levels.size() > 1 ? 1 : 0;
  const Node result = on_cpu() ? graph.source(on_cpu_levels[level]) : graph.source(device_levels[level]);
  Node expected = work.build(graph, on_host);
  if (level > 0) expected = graph.source(baseline_engine().render_levels(expected, {.format = options.format})[level]);
  const double error = corner_error(engine_, result, expected, *options.format);
  if (error > (options.format->type == SampleType::u8 ? 1.01 / 255 : 1e-4)) {
    throw Error(fmt::format("{}: the result is wrong by {}", work.name, error));
  }
  print(work.name, "kiln", median_of(totals));
  if (work.preparation_apart) print(work.name + ", preparation", "kiln", median_of(preparations));
}

void Bench::time_peer(const std::string& work, const std::string& peer, const std::function<void()>& run) const {
  if (!wants(work)) return;
  std::vector<double> times;
  repeat(run, [&] { times.push_back(seconds_of(run)); });
  print(work, peer, median_of(times));
}

void Bench::time_in_turn(const std::string& work, const std::map<std::string, std::function<void()>>& ways) const {
  constexpr int rounds = 7;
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

void Bench::print(const std::string& work, const std::string& who, double seconds) const {
  fmt::print(R"({{"work": "{}", "who": "{}", "device": "{}", "ms": {:.4f}}})"
             "\n",
             work, who, device_name_, seconds * 1e3);
  std::fflush(stdout);
}

}  // namespace kiln::bench
