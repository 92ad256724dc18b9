#include "engine/declaration.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

namespace kiln {

void check_declaration(const OpDefinition& op) {
  const Params initial{op.params};
  for (const Param& param : op.params) {
    const std::string name = canonical_name(param.name);
    if (name == "id" || name == "device" || name == "input" || name == "aux" || name == "ref") {
      throw Error(fmt::format("every node takes '{}', so no parameter can have that name", name));
    }
    if (&initial.declaration(name) != &param) throw Error(fmt::format("it has two parameters named '{}'", name));
  }
}

}  // namespace kiln
