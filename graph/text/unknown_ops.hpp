#pragma once

#include <string>
#include <vector>

namespace kiln {

/// A word of a graph's text that stands for an op, and where it was written.
struct OpMention {
  std::string name, origin;
};

/// Throws an Error with a line for each op that does not exist, if there are several. A reader calls this when it meets
/// the first, so that the user learns of all in one run.
void refuse_several_unknown_ops(const std::vector<OpMention>& mentions);

}  // namespace kiln
