#include "formats/subformat.hpp"

#include <vector>

namespace kiln::io {
namespace {

/// It changes only before `main`.
std::vector<Subformat>& subformats() {
  static std::vector<Subformat> all;
  return all;
}

}  // namespace

RegisterSubformat::RegisterSubformat(const Subformat& subformat) noexcept { subformats().push_back(subformat); }

std::span<const Subformat> all_subformats() { return subformats(); }

}  // namespace kiln::io
