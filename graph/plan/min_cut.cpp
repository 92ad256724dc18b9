#include "graph/plan/min_cut.hpp"

// GCC sees the optional inside Boost's edge iterator as uninitialised.
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/boykov_kolmogorov_max_flow.hpp>

#include <algorithm>
#include <cstdint>

namespace kiln {
namespace {

using FlowTraits = boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>;

struct FlowVertex {
  boost::default_color_type colour{};
  std::int64_t distance = 0;
  FlowTraits::edge_descriptor predecessor;
};

struct FlowEdge {
  std::int64_t capacity = 0, residual = 0;
  FlowTraits::edge_descriptor reverse;
};

using FlowNetwork = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, FlowVertex, FlowEdge>;

/// Capacities are whole nanoseconds, so that no rounding leaves a trickle. Many of these still fit 64 bits.
constexpr double endless_seconds = 1e4;

void add_pipe(FlowNetwork& network, std::size_t from, std::size_t to, double seconds) {
  const auto capacity = static_cast<std::int64_t>(std::min(seconds, endless_seconds) * 1e9);
  const auto forward = boost::add_edge(from, to, FlowEdge{capacity}, network).first;
  const auto backward = boost::add_edge(to, from, FlowEdge{}, network).first;
  network[forward].reverse = backward;
  network[backward].reverse = forward;
}

}  // namespace

std::vector<bool> cheapest_split(const SplitProblem& problem) {
  const std::size_t count = problem.items.size(), second = count, first = count + 1;
  FlowNetwork network(count + 2 + 2 * problem.ties.size());
  for (std::size_t item = 0; item < count; ++item) {
    // An item's pipe to a terminal is cut when it ends up on the other side.
    add_pipe(network, second, item, problem.items[item].on_first);
    add_pipe(network, item, first, problem.items[item].on_second);
  }
  // Every path between two members of a tie leads through its one narrow pipe.
  std::size_t inlet = count + 2;
  for (const SplitProblem::Tie& tie : problem.ties) {
    add_pipe(network, inlet, inlet + 1, tie.cost);
    for (const std::size_t member : tie.members) {
      add_pipe(network, member, inlet, endless_seconds);
      add_pipe(network, inlet + 1, member, endless_seconds);
    }
    inlet += 2;
  }

  boost::boykov_kolmogorov_max_flow(network, get(&FlowEdge::capacity, network), get(&FlowEdge::residual, network),
                                    get(&FlowEdge::reverse, network), get(&FlowVertex::predecessor, network),
                                    get(&FlowVertex::colour, network), get(&FlowVertex::distance, network),
                                    get(boost::vertex_index, network), second, first);
  std::vector<bool> on_second(count);
  for (std::size_t item = 0; item < count; ++item) on_second[item] = network[item].colour == boost::black_color;
  return on_second;
}

}  // namespace kiln
