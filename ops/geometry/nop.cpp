#include <kiln/engine/op.hpp>

namespace kiln {
namespace {

struct Nop {
  static constexpr OpInfo info{.name = "nop", .summary = "Passes its input on, at no cost."};

  static Wire expand(Expansion& node) { return node.input(); }
};

const RegisterOp<Nop> nop;

}  // namespace
}  // namespace kiln
