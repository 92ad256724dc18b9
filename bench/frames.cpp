// Video: 1080p frames through a graph whose plan is kept, and what the engine itself adds to each.

#include "bench/bench.hpp"

#include <kiln/engine/op.hpp>

#include <algorithm>
#include <chrono>

namespace kiln::bench {
namespace {

const Region full_hd{0, 0, 0, 1920, 1080, 1};

/// Computes nothing, so all the time of a graph of these goes to the engine and the driver.
class Idle final : public AreaOp {
public:
  static constexpr OpInfo info{.name = "bench:idle", .summary = "Leaves its output unwritten."};

  explicit Idle(const Expansion& node) : input_(node.input()) {}

  AreaLayout layout() const override { return {{{input_, input_.format()}}, {input_.info()}}; }
  void process(Job& /*job*/) const override {}
  void cl_process(ClJob& job) const override { job.launch({"__kernel void idle(IMAGES) {}", "idle"}); }

private:
  Wire input_;
};

const RegisterOp<Idle> idle_op;

/// Two frames take turns as the input of some ops. They and the result lie on the device in use.
class Player {
public:
  Player(Bench& bench, const Format& format, const std::function<Node(const Node&)>& ops)
      : engine_({.device = bench.on_cpu() ? "cpu" : "opencl"}),
        input_(Graph{}.source(bench.noise(full_hd, format))),
        screen_({full_hd, format}),
        result_(ops(input_)) {
    for (int i = 0; i < 2; ++i) on_host_.push_back(engine_.render(input_, {.format = format}));
    for (int i = 0; i < 3 && !bench.on_cpu(); ++i) {
      on_device_.push_back(engine_.render_on_device(input_, {.format = format}));
    }
  }

  void show_next(const RenderOptions& options = {}) {
    turn_ = 1 - turn_;
    if (on_device_.empty()) {
      input_.rebind(on_host_[turn_]);
      engine_.render_into(result_, screen_.pixels(), options);
    } else {
      input_.rebind(on_device_[turn_]);
      engine_.render_into(result_, on_device_.back(), options);
    }
  }

  /// As when a parameter is animated.
  void show_next_replanned() {
    result_.set({"id", "result"});
    show_next();
  }

private:
  Engine engine_;
  Node input_;
  Image screen_;
  Node result_;
  std::vector<Image> on_host_;
  std::vector<DeviceImage> on_device_;
  std::size_t turn_ = 0;
};

/// The part of a frame's time in which no thread was making a tile. It includes the writing of the timeline.
double seconds_between_tiles(Player& player) {
  Report report;
  const auto start = std::chrono::steady_clock::now();
  player.show_next({.report = &report, .trace = true});
  double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(), covered_to = 0;
  if (!report.plan_reused) throw Error("frames: the plan was not kept");
  std::ranges::sort(report.timeline, {}, &Report::Event::start_seconds);
  for (const Report::Event& tile : report.timeline) {
    const double end = std::max(covered_to, tile.start_seconds + tile.seconds);
    seconds -= end - std::max(covered_to, tile.start_seconds);
    covered_to = end;
  }
  return seconds;
}

void time_frames(Bench& bench) {
  const std::string graded = "frames, 1080p blur and grade", between = "frames, 1080p blur and grade, between tiles",
                    idle = "frames, 1080p through three idle ops";
  if (bench.wants(between)) {
    Player player{bench, Format::bgra8(), [](const Node& in) {
                    return in.then("gaussian-blur", {{"std-dev", 2}})
                        .then("exposure", {{"exposure", 0.5}})
                        .then("saturation", {{"scale", 1.3}});
                  }};
    player.show_next();
    bench.time_peer(graded, "kiln", [&] { player.show_next(); });
    bench.time_peer(graded, "planned each time", [&] { player.show_next_replanned(); });
    std::vector<double> gaps(51);
    std::ranges::generate(gaps, [&] { return seconds_between_tiles(player); });
    std::ranges::sort(gaps);
    bench.print(between, "kiln", gaps[gaps.size() / 2]);
  }
  if (bench.wants(idle)) {
    Player player{bench, premultiplied,
                  [](const Node& in) { return in.then("bench:idle").then("bench:idle").then("bench:idle"); }};
    bench.time_peer(idle, "kiln", [&] { player.show_next(); });
    bench.time_peer(idle, "planned each time", [&] { player.show_next_replanned(); });
  }
}

const RegisterSuite frames{time_frames};

}  // namespace
}  // namespace kiln::bench
