#pragma once

#include <kiln/graph/engine.hpp>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kiln::bench {

inline const Format premultiplied{.alpha = Alpha::premultiplied};
inline const Format straight{.alpha = Alpha::straight};
inline const Format voxels{.colours = 1, .light = Light::data};

/// A graph to time, from memory to memory on the device in use.
struct Work {
  std::string name;
  /// Random pixels of this size and format are the input; with an empty region there is none.
  Region input_bounds;
  Format input_format;
  /// Adds the ops. `input` is there if the work has one.
  std::function<Node(const Graph& graph, const std::optional<Node>& input)> build;
  /// By default that of the input.
  std::optional<Format> result_format;
  /// Reports the time of planning, which includes what ops prepare, beside the result rather than within it.
  bool preparation_apart = false;
};

/// Times work on one device, and prints a line of JSON for each figure. The peers' programs print the same.
class Bench {
public:
  /// Only work whose name contains `only` is run. `files` holds the optional inputs, such as "drawing".
  Bench(const std::string& device, std::string only, std::map<std::string, std::string> files);

  bool on_cpu() const { return device_name_ == "cpu"; }
  bool wants(const std::string& name) const { return name.find(only_) != std::string::npos; }
  /// For a long suite that runs only when `only` starts with its name.
  bool was_asked_for(const std::string& suite) const { return only_.starts_with(suite); }
  std::optional<std::string> file(const std::string& role) const;

  /// The usual sizes: larger on a GPU, where small ones would only time the launch.
  Region picture() const { return on_cpu() ? Region{0, 0, 0, 4096, 4096, 1} : Region{0, 0, 0, 8192, 8192, 1}; }
  Region volume() const { return on_cpu() ? Region{0, 0, 0, 256, 256, 256} : Region{0, 0, 0, 512, 512, 512}; }

  /// Checks the result against that of the baseline CPU code, and throws if they differ; then times it.
  void time(const Work& work);

  /// Times any other way to do some work, such as another library's.
  void time_peer(const std::string& work, const std::string& peer, const std::function<void()>& run) const;

  /// Times several ways to do some work. They take turns, so that a busy moment of the machine hits them alike.
  void time_in_turn(const std::string& work, const std::map<std::string, std::function<void()>>& ways) const;

  /// Valid until the next call.
  const Image& noise(const Region& bounds, const Format& format);

private:
  void print(const std::string& work, const std::string& who, double seconds) const;

  Engine engine_;
  std::string device_name_ = "cpu", only_;
  std::map<std::string, std::string> files_;
  std::optional<Image> noise_;
};

using Suite = void (*)(Bench& bench);

/// A constant of this type adds a function's work to the benchmark.
struct RegisterSuite {
  explicit RegisterSuite(Suite suite) noexcept;
};

std::vector<Suite>& suites();

}  // namespace kiln::bench
