#include "cli/terminal.hpp"

#include <fmt/format.h>

#include <cstdio>

namespace kiln::cli {
namespace {

/// The bytes of the control character that the text starts with, if any. Those from U+0080 to U+009F have two.
std::size_t control_bytes(std::string_view text) {
  const auto byte = [&](std::size_t at) { return at < text.size() ? static_cast<unsigned char>(text[at]) : 0; };
  if (byte(0) == 0xc2) return byte(1) >= 0x80 && byte(1) < 0xa0 ? 2 : 0;
  return (byte(0) < ' ' && byte(0) != '\t' && byte(0) != '\n') || byte(0) == 0x7f ? 1 : 0;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t control = control_bytes(text);
    if (control == 0) shown += text.front();
    for (const char byte : text.substr(0, control)) shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    text.remove_prefix(control == 0 ? 1 : control);
  }
  return shown;
}

void tell(std::string_view message) { std::fprintf(stderr, "kiln: %s\n", printable(message).c_str()); }

}  // namespace kiln::cli
