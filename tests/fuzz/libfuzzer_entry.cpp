// libFuzzer supplies main(), and passes over the flags that start with two hyphens.

#include "tests/fuzz/targets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace {

const kiln::fuzz::Target* chosen_target = nullptr;
std::filesystem::path scratch_folder;

}  // namespace

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer declares it
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  for (const std::string_view flag : std::span{*argv, static_cast<std::size_t>(*argc)}) {
    if (flag.starts_with("--scratch=")) scratch_folder = flag.substr(flag.find('=') + 1);
    for (const auto& target : kiln::fuzz::targets()) {
      if (flag == fmt::format("--target={}", target.name)) chosen_target = &target;
    }
  }
  if (chosen_target != nullptr && is_directory(scratch_folder)) return 0;
  fmt::print(stderr,
             "usage: kiln-fuzz --target=NAME --scratch=FOLDER [libFuzzer's flags] [CORPUS... | FILE...]\nNAME:");
  for (const auto& target : kiln::fuzz::targets()) fmt::print(stderr, " {}", target.name);
  fmt::print(stderr, "\n");
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  kiln::fuzz::attempt([&] { chosen_target->run({reinterpret_cast<const char*>(data), size}, scratch_folder); });
  return 0;
}
