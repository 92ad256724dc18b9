#pragma once

#include <kiln/engine/error.hpp>

#include <filesystem>
#include <span>
#include <string_view>

namespace kiln::fuzz {

/// One of the parsers, with the laws that hold for whatever it accepts.
struct Target {
  /// Also that of its folder of seeds, and of its dictionary.
  std::string_view name;
  /// Throws Error if the input is refused; any other exception is a fault. It opens no file outside `scratch`.
  void (*run)(std::string_view input, const std::filesystem::path& scratch);
};

std::span<const Target> targets();

/// For work that may be refused.
template <class Work>
void attempt(const Work& work) {
  try {
    work();
  } catch (const Error&) {
    return;
  }
}

}  // namespace kiln::fuzz
