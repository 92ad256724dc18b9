#include <kiln/support/locations.hpp>

#include <kiln/support/words.hpp>

#include <charconv>

namespace kiln {

bool is_standard_stream(std::string_view location) {
  return location == "-" || location == "/dev/stdin" || location == "/dev/stdout";
}

std::string uri_scheme(std::string_view location) {
  const auto colon = location.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+");
  if (colon == std::string_view::npos || location[colon] != ':') return {};
  const std::string scheme = canonical_name(location.substr(0, colon));
  const std::string_view rest = location.substr(colon + 1);
  const auto comma = rest.find(',');
  const bool has_media_type = comma != std::string_view::npos && (comma == 0 || rest.find_first_of("/;") < comma);
  const bool is_uri = scheme == "data" ? has_media_type : rest.starts_with(scheme == "file" ? "/" : "//");
  return is_uri ? scheme : "";
}

std::filesystem::path located_in(const std::filesystem::path& folder, std::string_view location) {
  return is_file_name(location) ? folder / location : location;
}

std::optional<std::filesystem::path> local_file(std::string_view location) {
  if (is_file_name(location)) return location;
  if (uri_scheme(location) != "file") return std::nullopt;
  std::string_view path = location.substr(location.find(':') + 1);
  if (path.starts_with("//")) {
    const auto host = path.substr(2, path.find('/', 2) - 2);
    if (!host.empty() && canonical_name(host) != "localhost") return std::nullopt;
    path.remove_prefix(2 + host.size());
  }
  const std::string name = percent_decoded(path);
  if (name.find('\0') != std::string::npos) return std::nullopt;
  return name;
}

std::string percent_decoded(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const char* digits = text.data() + at + 1;
    const bool escaped =
        text[at] == '%' && at + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    bytes += escaped ? static_cast<char>(byte) : text[at];
    if (escaped) at += 2;
  }
  return bytes;
}

}  // namespace kiln
