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

/// What Boost's max-flow algorithm keeps for each vertex.
struct FlowVertex {
  boost::default_color_type colour{};
  std::int64_t distance = 0;
  FlowTraits::edge_descriptor predecessor;
};

/// What Boost's max-flow algorithm keeps for each edge.
struct FlowEdge {
  std::int64_t capacity = 0, residual = 0;
  FlowTraits::edge_descriptor reverse;
};

using FlowNetwork = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, FlowVertex, FlowEdge>;

/// Capacities are whole nanoseconds, so that rounding cannot leave a full edge slightly open. This one stands for
/// infinity, yet a sum of many still fits 64 bits.
constexpr double infinite_seconds = 1e4;

void add_flow_edge(FlowNetwork& network, std::size_t from, std::size_t to, double seconds) {
  const auto capacity = static_cast<std::int64_t>(std::min(seconds, infinite_seconds) * 1e9);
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
    // The edge between an item and a terminal is cut when the item ends up on the other terminal's side.
    add_flow_edge(network, second, item, problem.items[item].on_first);
    add_flow_edge(network, item, first, problem.items[item].on_second);
  }
  // Each tie adds two vertices with one edge between them, which has the tie's cost. Its members are joined only
  // through that edge, so any cut that separates them pays the cost once.
  std::size_t tie_vertex = count + 2;
  for (const SplitProblem::Tie& tie : problem.ties) {
    add_flow_edge(network, tie_vertex, tie_vertex + 1, tie.cost);
    for (const std::size_t member : tie.members) {
      add_flow_edge(network, member, tie_vertex, infinite_seconds);
      add_flow_edge(network, tie_vertex + 1, member, infinite_seconds);
    }
    tie_vertex += 2;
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
