#pragma once

#include "tests/support/testing.hpp"

#include <string>
#include <vector>

namespace kiln::test {

/// A drawing of 48 by 40 pixels, whose body starts on line 2.
inline std::string svg_of(const std::string& body) {
  return "<svg xmlns='http://www.w3.org/2000/svg' width='48' height='40'>\n" + body + "</svg>";
}

/// A file, and the node that paints it.
struct SvgFile {
  explicit SvgFile(const std::string& text, const std::vector<Argument>& arguments = {})
      : node(Graph{}.add("svg-load", {{"path", folder.write("art.svg", text)}})) {
    for (const Argument& argument : arguments) node.set(argument);
  }

  Region bounds() const { return cpu().engine().describe(node).bounds; }
  /// What `kiln explain` says of the node.
  std::string way() const { return cpu().engine().explain(node).nodes.front().why; }

  TemporaryFolder folder;
  Node node;
};

}  // namespace kiln::test
