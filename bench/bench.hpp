#pragma once

#include <kiln/graph/engine.hpp>

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kiln::bench {

inline const Format premultiplied{.alpha = Alpha::premultiplied};
inline const Format straight{.alpha = Alpha::straight};
inline const Format srgb_bytes{.alpha = Alpha::straight, .light = Light::encoded, .type = SampleType::u8};
inline const Format voxels{.colours = 1, .light = Light::data};

/// A pixel's channels in a result's own format, as they should be.
using Exact = std::array<double, 4>;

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
  /// Also prints, as a row of its own, the share of the time that planning takes. That includes what ops prepare.
  bool prints_preparation = false;
  /// Works out one pixel of the result, or of a chain's second level, from the op's definition. Without it the result
  /// is checked against kiln's baseline CPU code.
  std::function<Exact(const ConstPixels& input, std::int64_t x, std::int64_t y, std::int64_t z)> reference;
  /// Absolute up to 1, and relative above. A result in bytes may be a level off.
  double tolerance = 1e-4;
  /// The fewest that any method needs for a pixel of the result, where those and not memory set the limit.
  double multiply_adds = 0;
  /// 0 uses every core.
  int threads = 0;
  /// Takes the place of the random pixels, and has their size and format.
  std::optional<Image> input;
};

/// Work that adds ops to an input.
Work chain_of(std::string name, const Region& bounds, const Format& format, std::function<Node(const Node&)> ops);
/// The same for a given input.
Work chain_of(std::string name, const Image& input, std::function<Node(const Node&)> ops);

/// Times work on one device, and prints a line of JSON for each figure. The peers' programs print the same.
class Bench {
public:
  /// Only work whose name contains `only` is run. `files` holds the optional inputs, such as "drawing".
  Bench(const std::string& device, std::string only, std::map<std::string, std::string> files);

  const std::string& device() const { return device_; }
  bool on_cpu() const { return device_name_ == "cpu"; }
  /// The limits are always wanted, since all else is measured against them.
  bool wants(const std::string& name) const {
    return name.find(only_) != std::string::npos || name.starts_with("limit");
  }
  /// For a long suite that runs only when `only` starts with its name.
  bool was_asked_for(const std::string& suite) const { return only_.starts_with(suite); }
  std::optional<std::string> file(const std::string& role) const;

  /// The usual sizes: larger on a GPU, where small ones would only time the launch.
  Region picture() const { return on_cpu() ? Region{0, 0, 0, 4096, 4096, 1} : Region{0, 0, 0, 8192, 8192, 1}; }
  Region volume() const { return on_cpu() ? Region{0, 0, 0, 256, 256, 256} : Region{0, 0, 0, 512, 512, 512}; }

  /// Times work, and throws rather than report the time of a wrong result.
  void time(const Work& work);

  /// The least that some work must do.
  struct Load {
    double pixels, bytes, multiply_adds;
  };

  /// Times any other way to do some work, such as another library's.
  void time_peer(const std::string& work, const std::string& peer, const std::function<void()>& run,
                 Load load = {}) const;

  /// Times several ways to do some work. They take turns, so that a busy moment of the machine hits them alike.
  void time_in_turn(const std::string& work, const std::map<std::string, std::function<void()>>& ways) const;

  /// Valid until the next call.
  const Image& noise(const Region& bounds, const Format& format);

  /// For a figure that was measured some other way.
  void print(const std::string& work, const std::string& who, double seconds, Load load = {}) const;

private:
  Engine engine_;
  std::string device_, device_name_ = "cpu", only_;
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
