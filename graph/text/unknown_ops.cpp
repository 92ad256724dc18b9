#include "graph/text/unknown_ops.hpp"

#include "graph/text/reading.hpp"

#include <fmt/format.h>
#include <kiln/engine/registry.hpp>
#include <kiln/support/words.hpp>

#include <set>

namespace kiln {

void refuse_several_unknown_ops(const std::vector<OpMention>& mentions) {
  // A text that is no graph at all would fill the screen.
  constexpr std::size_t most_listed = 40;
  std::set<std::string> seen;
  std::vector<std::string> faults;
  for (const auto& [name, origin] : mentions) {
    if (faults.size() == most_listed) break;
    if (!seen.insert(canonical_name(name)).second) continue;
    try {
      find_op(name);
    } catch (const Error& error) {
      faults.push_back(message_at(origin, error.what()));
    }
  }
  if (faults.size() < 2) return;
  throw Error(fmt::format("the graph has {}{} unknown ops:\n  {}", faults.size() == most_listed ? "at least " : "",
                          faults.size(), fmt::join(faults, "\n  ")));
}

}  // namespace kiln
