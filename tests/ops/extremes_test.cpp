#include "cli/law/law.hpp"
#include "tests/support/built_in.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <random>
#include <sstream>

// Whatever an op is given, it makes pixels or throws Error. Most of what can go wrong shows only under the `asan`
// preset, and `kiln-tests [extremes] -c NAME` tries one op.

namespace kiln::test {
namespace {

using Spellings = std::vector<std::string>;

struct Spelled {
  std::string name, value;
};

struct Subject {
  std::string name;
  Image image;
  /// The image is repeated over the whole plane.
  bool endless = false;

  Node in(const Graph& graph) const { return endless ? graph.source(image).then("tile") : graph.source(image); }
};

constexpr Region small_picture{-2, 3, 0, 11, 7, 1}, small_volume{2, -1, 0, 6, 5, 4};

/// The ends of the range, and what lies within it of the sizes at which integers and floats give out.
Spellings extreme_numbers(const Param& param) {
  std::vector<double> numbers{param.min, param.max, 0};
  const std::vector<double> sizes = param.type == ParamType::integer
                                        ? std::vector<double>{1e5, 1e9, 0x1p53}
                                        : std::vector<double>{1e-300, 1e-9, 1e5, 1e9, 1e30};
  for (const double size : sizes) numbers.insert(numbers.end(), {size, -size});
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  Spellings spellings;
  for (const double number : numbers) {
    if (number >= param.min && number <= param.max) spellings.push_back(fmt::format("{}", number));
  }
  return spellings;
}

std::string typical_value(const Param& param) {
  const Literal& literal = param.example.value.index() != 0 ? param.example : param.initial;
  if (const auto* number = std::get_if<double>(&literal.value)) return fmt::format("{}", *number);
  const auto* text = std::get_if<std::string_view>(&literal.value);
  return text != nullptr ? std::string{*text} : "";
}

/// A list, a path or a transform with its first number replaced, then its last, then all of them.
Spellings with_extreme_numbers(const std::string& text) {
  Spellings spellings{""};
  constexpr const char* digits = "0123456789.";
  std::vector<std::pair<std::size_t, std::size_t>> numbers;
  for (auto at = text.find_first_of(digits); at != std::string::npos; at = text.find_first_of(digits, at)) {
    const auto end = std::min(text.find_first_not_of(digits, at), text.size());
    numbers.emplace_back(at, end - at);
    at = end;
  }
  if (numbers.empty()) return spellings;
  for (const char* extreme : {"0", "1e-300", "1e9", "1e30", "1e308"}) {
    for (const auto& [at, length] : {numbers.front(), numbers.back()}) {
      spellings.push_back(std::string{text}.replace(at, length, extreme));
    }
    std::string& all = spellings.emplace_back(text);
    std::for_each(numbers.rbegin(), numbers.rend(),
                  [&](auto number) { all.replace(number.first, number.second, extreme); });
  }
  return spellings;
}

Spellings extreme_values(const Param& param) {
  switch (param.type) {
    case ParamType::number:
    case ParamType::integer:
      return extreme_numbers(param);
    case ParamType::boolean:
      return {"false", "true"};
    case ParamType::choice: {
      std::istringstream choices{std::string{param.choices}};
      return {std::istream_iterator<std::string>{choices}, {}};
    }
    case ParamType::colour:
      return {"rgba(0,0,0,0)", "rgba(3e38,-3e38,1e-40,3e38)"};
    case ParamType::text:
    case ParamType::numbers:
      return with_extreme_numbers(typical_value(param));
    case ParamType::path:
      break;
  }
  return {};
}

Image special_values(const Region& bounds, const Format& format) {
  using Limits = std::numeric_limits<float>;
  const std::vector<float> specials{Limits::quiet_NaN(),
                                    Limits::infinity(),
                                    -Limits::infinity(),
                                    Limits::max(),
                                    Limits::lowest(),
                                    Limits::denorm_min(),
                                    -0.0f,
                                    0.5f};
  std::mt19937 random{1};
  return make_image(bounds, format, [&](auto...) { return specials[random() % specials.size()]; });
}

std::vector<Subject> odd_subjects() {
  constexpr std::int64_t far = Region::limit - 12;
  std::vector<Subject> subjects;
  for (const Format& format : {rgba, scalar_data}) {
    const auto add = [&](const char* what, const Image& image) {
      subjects.push_back({fmt::format("{} {} of {}", to_string(image.info().bounds), to_string(format), what), image});
    };
    for (const Region& bounds : {Region{}, Region{0, 0, 0, 1, 1, 1}, Region{0, 0, 0, 1, 9, 1}, Region{0, 0, 0, 9, 1, 1},
                                 Region{0, 0, 0, 1, 1, 9}, Region{0, 0, 0, 1, 1, 6}, Region{far, far, 0, 11, 7, 1},
                                 Region{-far - 11, -far - 11, 0, 11, 7, 1}}) {
      add("noise", random_image(bounds, format));
    }
    for (const Region& bounds : {small_picture, small_volume}) {
      add("special values", special_values(bounds, format));
      add("NaN", make_image(bounds, format, [](auto...) { return std::numeric_limits<double>::quiet_NaN(); }));
      add("infinity", make_image(bounds, format, [](auto...) { return std::numeric_limits<double>::infinity(); }));
    }
    subjects.push_back({"endless " + to_string(format), random_image(small_picture, format), true});
  }
  return subjects;
}

/// Runs one op on the CPU, and counts how often that gave pixels.
class Prober {
public:
  explicit Prober(const OpDefinition& op) : op_(op) {}

  int results() const { return results_; }

  /// False if the op refuses. `aux` feeds every input but the main one. Without it, only those that are required are
  /// connected, to the same subject.
  bool probe(const Subject& subject, const std::vector<Spelled>& settings, const Subject* aux = nullptr) {
    std::string call{op_.info.name};
    for (const auto& [name, value] : settings) call += fmt::format(" {}='{}'", name, value);
    INFO(call << " on " << subject.name << (aux != nullptr ? " and " + aux->name : ""));
    try {
      render_corners(node_for(subject, aux, settings));
      ++results_;
      return true;
    } catch (const Error& error) {
      CHECK_THAT(error.what(), !Mentions("out of memory"));
      // The engine wraps whatever else an op throws, such as std::out_of_range, in an Error.
      if (dynamic_cast<const std::nested_exception*>(&error) != nullptr)
        FAIL_CHECK("the op has a fault: " << error.what());
    }
    return false;
  }

  /// The typical value of each parameter that is no switch, since some do nothing until others are set.
  std::vector<Spelled> typical_settings() const {
    std::vector<Spelled> settings;
    for (const Param& param : op_.params) {
      const bool is_switch = param.type == ParamType::boolean || param.type == ParamType::choice;
      if (is_switch || param.type == ParamType::path || !param.sets.empty()) continue;
      if (param.example.value.index() != 0) settings.push_back({std::string{param.name}, typical_value(param)});
    }
    return settings;
  }

private:
  Node node_for(const Subject& input, const Subject* aux, const std::vector<Spelled>& settings) const {
    const Graph graph;
    std::vector<Argument> arguments;
    for (const Param& param : op_.params) {
      if (param.required) arguments.emplace_back(std::string{param.name}, typical_value(param));
    }
    for (const auto& [name, value] : settings) arguments.emplace_back(name, value);
    if (op_.info.input != Pad::absent) arguments.emplace_back("input", input.in(graph));
    for (const NamedInput& other : op_.inputs.subspan(op_.info.input == Pad::absent ? 0 : 1)) {
      if (aux == nullptr && other.optional) continue;
      arguments.emplace_back(std::string{other.name}, (aux != nullptr ? *aux : input).in(graph));
    }
    return graph.add(op_.info.name, arguments);
  }

  /// A result may well be vast, so only a little of it is asked for.
  void render_corners(const Node& node) {
    const Region all = engine_.describe(node).bounds;
    REQUIRE(Region::everywhere().contains(all));
    if (std::max({all.width, all.height, all.depth}) <= 12) {
      engine_.render(node);
      return;
    }
    const Region bounded = intersection(all, Region::everywhere().grown(-1, -1, -1));
    const Region first{bounded.x, bounded.y, bounded.z, 5, 2, 2}, origin{-2, -1, bounded.z, 5, 2, 1};
    const Region last{bounded.right() - 5, bounded.bottom() - 2, bounded.back() - 2, 5, 2, 2};
    for (const Region& window : {first, origin, last}) {
      const Region part = intersection(window, bounded);
      if (!part.empty()) engine_.render(node, {.region = part});
    }
  }

  const OpDefinition& op_;
  Engine engine_{{.device = "cpu", .threads = 1, .memory = 256 << 20}};
  int results_ = 0;
};

std::vector<Spelled> followed_by(std::vector<Spelled> settings, Spelled last) {
  settings.push_back(std::move(last));
  return settings;
}

/// Calls `test` in a section for each built-in op that needs no file.
template <class Test>
void for_each_op(const Test& test) {
  for (const OpDefinition* op : all_ops()) {
    if (!law::can_examine(*op) || !is_built_in(*op)) continue;
    DYNAMIC_SECTION(op->info.name) {
      Prober prober{*op};
      test(*op, prober);
      CHECK(prober.results() > 0);
    }
  }
}

const std::vector<Subject>& plain_subjects() {
  static const std::vector<Subject> subjects{{"a picture", random_image(small_picture, rgba)},
                                             {"a volume", random_image(small_volume, scalar_data)}};
  return subjects;
}

/// The plain subjects, and a cube map for an op that refuses them.
std::vector<Subject> subjects_that_suit(Prober& prober) {
  const auto suits = [&](const Subject& subject) {
    return prober.probe(subject, {}) || prober.probe(subject, prober.typical_settings());
  };
  if (std::ranges::any_of(plain_subjects(), suits)) return plain_subjects();
  std::vector<Subject> subjects = plain_subjects();
  subjects.push_back({"a cube map", random_image({2, -1, 0, 5, 5, 6}, rgba)});
  return subjects;
}

const std::vector<Subject>& shared_odd_subjects() {
  static const std::vector<Subject> subjects = odd_subjects();
  return subjects;
}

}  // namespace

TEST_CASE("every op takes or refuses images that are empty, thin, far off, endless or not finite", "[extremes]") {
  for_each_op([](const OpDefinition& op, Prober& prober) {
    for (const Subject& subject : shared_odd_subjects()) {
      prober.probe(subject, {});
      if (!op.params.empty()) prober.probe(subject, prober.typical_settings());
      if (op.info.input == Pad::absent) break;
      if (op.inputs.size() == 1) continue;
      for (const Subject& plain : plain_subjects()) {
        prober.probe(subject, {}, &plain);
        prober.probe(plain, {}, &subject);
      }
    }
  });
}

TEST_CASE("every op takes or refuses each parameter at its extremes", "[extremes]") {
  for_each_op([](const OpDefinition& op, Prober& prober) {
    for (const Subject& subject : subjects_that_suit(prober)) {
      const bool works_alone = prober.probe(subject, {});
      if (!prober.probe(subject, prober.typical_settings()) && !works_alone) continue;
      for (const Param& param : op.params) {
        for (const std::string& value : extreme_values(param)) {
          const Spelled setting{std::string{param.name}, value};
          if (!prober.probe(subject, followed_by(prober.typical_settings(), setting))) prober.probe(subject, {setting});
        }
      }
    }
  });
}

TEST_CASE("every op takes or refuses random mixtures of extremes", "[extremes]") {
  for_each_op([](const OpDefinition& op, Prober& prober) {
    std::mt19937 random{1};
    const auto any_of = [&](const auto& all) { return all[random() % all.size()]; };
    const std::vector<Subject> usual = subjects_that_suit(prober);
    for (const Subject& subject : usual) {
      if (!prober.probe(subject, {})) prober.probe(subject, prober.typical_settings());
    }
    for (std::size_t trial = 0; trial < 10 * op.params.size(); ++trial) {
      std::vector<Spelled> settings;
      for (const Param& param : op.params) {
        const Spellings values = extreme_values(param);
        if (!values.empty() && random() % 2 == 0) settings.push_back({std::string{param.name}, any_of(values)});
      }
      const Subject subject = any_of(trial % 2 == 0 ? usual : shared_odd_subjects());
      // Of an endless image, a vast block or blur rightly takes vast work.
      if (!subject.endless) prober.probe(subject, settings);
    }
  });
}

}  // namespace kiln::test
