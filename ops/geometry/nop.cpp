#include <kiln/engine/op.hpp>

namespace kiln {
namespace {

struct Nop {
  static constexpr OpInfo info{.name = "nop", .summary = "Passes its input on, at no cost."};

  static Wire expand(Expansion& node) { return node.input(); }
};

struct Clone {
  static constexpr OpInfo info{.name = "clone",
                               .summary = "Passes on the node whose id a graph file gives as its ref."};

  static Wire expand(Expansion& node) { return node.input(); }
};

struct Cache {
  static constexpr OpInfo info{.name = "cache",
                               .summary = "Passes its input on. The engine decides by itself which results to keep."};

  static Wire expand(Expansion& node) { return node.input(); }
};

const RegisterOp<Nop> nop;
const RegisterOp<Cache> cache;
const RegisterOp<Clone> clone;

}  // namespace
}  // namespace kiln
