#include "ops/vector/path/scanner.hpp"

#include <fmt/format.h>
#include <kiln/engine/error.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>
#include <utility>

namespace kiln::contour {
namespace {

bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

}  // namespace

Scanner::Scanner(std::string_view text, std::string_view subject) : text_(text), subject_(subject) { advance(0); }

void Scanner::advance(std::size_t characters) {
  position_ += characters;
  while (is_blank(peek())) ++position_;
}

bool Scanner::take(char wanted) {
  if (done() || peek() != wanted) return false;
  advance(1);
  return true;
}

std::string_view Scanner::word() {
  const std::string_view text = rest();
  const auto size = peek() == '%' ? 1 : std::find_if_not(text.begin(), text.end(), is_letter) - text.begin();
  advance(size);
  return text.substr(0, size);
}

bool Scanner::at_number() const {
  const char next = peek();
  return (next >= '0' && next <= '9') || next == '-' || next == '+' || next == '.';
}

double Scanner::number() {
  const std::string_view text = rest();
  const bool plus = text.starts_with('+') && !text.starts_with("+-");
  double value = 0;
  const auto read = std::from_chars(text.data() + (plus ? 1 : 0), text.data() + text.size(), value);
  if (read.ec != std::errc{} || !std::isfinite(value)) fail("expected a finite number");
  advance(read.ptr - text.data());
  take(',');
  return value;
}

bool Scanner::flag() {
  const bool set = take('1');
  if (!set && !take('0')) fail("expected an arc's flag, 0 or 1");
  take(',');
  return set;
}

double Scanner::pixels_or_degrees() {
  constexpr std::pair<std::string_view, double> units[]{
      {"", 1}, {"px", 1}, {"deg", 1}, {"grad", 0.9}, {"rad", 180 / std::numbers::pi}, {"turn", 360}};
  const double value = number();
  const std::size_t start = position_;
  const std::string unit = canonical_name(word());
  take(',');
  for (const auto& [name, size] : units) {
    if (name == unit && std::isfinite(value * size)) return value * size;
  }
  fail_at(start, "expected a finite number, in pixels or degrees");
}

void Scanner::fail_at(std::size_t position, std::string_view problem) const {
  constexpr std::size_t shown = 16;
  const std::string_view ahead = text_.substr(position);
  std::size_t length = std::min(ahead.find_first_of("\r\n"), shown);
  // A character of several bytes stays whole.
  while (length < std::min(ahead.size(), shown + 3) && (ahead[length] & 0xc0) == 0x80) ++length;
  const std::string_view quoted = ahead.substr(0, length);
  throw Error(fmt::format("{} at character {} ({}): {}", subject_, position + 1,
                          ahead.empty() ? "its end" : fmt::format("\"{}\"", quoted), problem));
}

}  // namespace kiln::contour
