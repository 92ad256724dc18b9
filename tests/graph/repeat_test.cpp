// Steps that repeat until nothing changes.

#include "tests/graph/running_fold.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <kiln/engine/formula.hpp>

namespace kiln::test {
namespace {

const Region maze_bounds{0, 0, 0, 31, 26, 1};

/// Each pixel's own number, from 1.
struct PixelNumber {
  template <class F>
  static F channel(F /*in*/, Position<F> at) {
    return at.y * static_cast<float>(maze_bounds.width) + at.x + 1;
  }
};

/// Gives each connected part of a mask the greatest number of its pixels, by passing that along rows and columns.
Node labelled(const Node& mask, std::int64_t most_rounds) {
  return then_test_op(mask, [most_rounds](Expansion& node) {
    const Wire numbers = node.add_point(formula_of<PixelNumber>(), {{as_it_is(node.input())}, scalar_data});
    return node.add_repeat(numbers, most_rounds, [&](const Wire& state) {
      // This step does not depend on the state, so it runs once.
      const Wire inside = node.add("add", {node.input()}, {{"value", -0.4}});
      return node.add_area<RunningFold>(node.add_area<RunningFold>(state, inside, 0), inside, 1);
    });
  });
}

/// The same by a flood from the last pixel of each part.
Pattern labels_of(const Image& mask) {
  std::vector<float> labels(maze_bounds.pixels());
  const std::function<void(std::int64_t, std::int64_t, float)> flood = [&](std::int64_t x, std::int64_t y,
                                                                           float label) {
    if (!maze_bounds.contains({x, y, 0, 1, 1, 1}) || sample(mask, x, y, 0, 0) <= 0.4f) return;
    if (float& own = labels[y * maze_bounds.width + x]; own == 0) {
      own = label;
      for (const auto& [dx, dy] : {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) flood(x + dx, y + dy, label);
    }
  };
  for (std::int64_t i = maze_bounds.pixels(); i-- > 0;) flood(i % maze_bounds.width, i / maze_bounds.width, i + 1);
  return [labels](auto x, auto y, auto...) { return labels[y * maze_bounds.width + x]; };
}

/// Takes 1 from each sample, down to 0.
struct CountDown {
  template <class F>
  static F channel(F in) {
    return max(in - 1, 0);
  }
};

/// Takes 1 from the greater of two samples, down to 0.
struct GreaterLessOne {
  static constexpr int inputs = 2;

  template <class F>
  static F channel(F in, F start) {
    return max(max(in, start) - 1, 0);
  }
};

Node counted_down(const Node& input, std::int64_t most_rounds) {
  return then_test_op(input, [most_rounds](Expansion& node) {
    return node.add_repeat(node.input(), most_rounds, [&](const Wire& state) {
      return node.add_point(formula_of<CountDown>(), {{as_it_is(state)}, scalar_data});
    });
  });
}

Node ramp_up_to(double top, const Region& bounds = maze_bounds) {
  return Graph{}.source(make_image(bounds, scalar_data, [&](auto x, auto...) { return x == 3 ? top : x % 2; }));
}

}  // namespace

TEST_CASE("a repeat labels the parts of a mask, for any region and tiles", "[repeat]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  CAPTURE(backend);
  const Image mask = random_image(maze_bounds, scalar_data);
  const Node labels = labelled(Graph{}.source(mask), 100);
  const Pattern expected = labels_of(mask);
  for (const std::int64_t tile : {0, 7}) {
    CHECK(difference(backend.render(labels, {}, tile), expected) == 0);
    CHECK(difference(backend.render(labels, {.region = {2, 1, 0, 5, 4, 1}}, tile), expected) == 0);
  }
  CHECK_THROWS_WITH(backend.render(labelled(Graph{}.source(mask), 2)), Mentions("still changing after 2 rounds"));
}

TEST_CASE("the round that changes nothing counts towards the limit", "[repeat]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  CHECK(difference(backend.render(counted_down(ramp_up_to(6), 7)), [](auto...) { return 0; }) == 0);
  CHECK_THROWS_WITH(backend.render(counted_down(ramp_up_to(6), 6)), Mentions("after 6 rounds"));
}

TEST_CASE("the round of an inner repeat may read the state of the outer one", "[repeat]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  const Node node = then_test_op(ramp_up_to(5), [](Expansion& expansion) {
    return expansion.add_repeat(expansion.input(), 10, [&](const Wire& outer) {
      return expansion.add_repeat(outer, 2, [&](const Wire& inner) {
        return expansion.add_point(formula_of<GreaterLessOne>(), {{as_it_is(inner), as_it_is(outer)}, scalar_data});
      });
    });
  });
  CHECK(difference(backend.render(node), [](auto...) { return 0; }) == 0);
}

TEST_CASE("a repeat is cancelled between rounds", "[repeat]") {
  Engine& engine = GENERATE(cpu(), backends().back()).engine();
  const Node endless = counted_down(ramp_up_to(16e6), 1 << 30);
  int calls = 0;
  CHECK_THROWS_AS(engine.render(endless, {.progress = [&](double) { return ++calls < 6; }}), Cancelled);
}

TEST_CASE("the state of a repeat counts against the budget", "[repeat]") {
  const Node node = counted_down(ramp_up_to(2, {0, 0, 0, 1024, 512, 1}), 10);
  CHECK_THROWS_WITH(Engine({.device = "cpu", .memory = 3 << 20}).render(node), Mentions("--memory 4M"));
  Report report;
  Engine{{.device = "cpu", .memory = 4 << 20}}.render(node, {.report = &report});
  CHECK(report.peak_host_bytes == 4 << 20);
}

TEST_CASE("a mistake in a round is named", "[repeat]") {
  const auto error_of = [](const std::function<Wire(Expansion&, const Wire&)>& round,
                           bool leaks = false) -> std::string {
    const Node node = then_test_op(ramp_up_to(1), [&](Expansion& expansion) {
      std::optional<Wire> inner;
      const Wire result = expansion.add_repeat(expansion.input(), 5,
                                               [&](const Wire& state) { return *(inner = round(expansion, state)); });
      return leaks ? *inner : result;
    });
    try {
      cpu().render(node);
    } catch (const Error& error) {
      return error.what();
    }
    return {};
  };
  const auto same = [](Expansion&, const Wire& state) { return state; };
  CHECK(error_of(same).empty());
  CHECK_THAT(error_of(same, true), Mentions("outside that round"));
  CHECK_THAT(error_of([](Expansion& node, const Wire& state) { return node.add("window", {state}); }),
             Mentions("cannot reduce"));
  CHECK_THAT(error_of([](Expansion& node, const Wire& state) {
               return node.add("crop", {state}, {{"width", 3}, {"height", 2}});
             }),
             Mentions("31x26 into one of 3x2"));
}

}  // namespace kiln::test
