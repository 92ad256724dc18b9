#include "graph/text/reading.hpp"

#include <fmt/format.h>
#include <iconv.h>
#include <kiln/support/words.hpp>
#include <pugixml.hpp>

#include <cerrno>
#include <cstring>
#include <fstream>

namespace kiln {
namespace {

constexpr std::uintmax_t graph_file_limit = 64 << 20;

std::string graph_file_bytes(const std::filesystem::path& file) {
  std::error_code error;
  const auto size = std::filesystem::file_size(file, error);
  if (error) refuse_at(file.string(), error.message());
  if (size > graph_file_limit) {
    refuse_at(file.string(), fmt::format("a graph file may hold up to {} MiB", graph_file_limit >> 20));
  }
  std::string bytes(size, '\0');
  if (!std::ifstream{file, std::ios::binary}.read(bytes.data(), std::ssize(bytes))) {
    refuse_at(file.string(), std::strerror(errno));
  }
  return bytes;
}

/// Converts a file's text to UTF-8. pugixml detects the encoding, but does not hand out the decoded text, which chains
/// and line numbers need.
std::string decoded(std::string bytes, const std::filesystem::path& file) {
  const auto encoding = pugi::xml_document{}.load_buffer(bytes.data(), bytes.size()).encoding;
  if (encoding == pugi::encoding_utf8) return bytes;
  // In the order of pugi::xml_encoding. It never reports those that are left empty.
  constexpr const char* names[]{"", "", "UTF-16LE", "UTF-16BE", "", "UTF-32LE", "UTF-32BE", "", "", "ISO-8859-1"};
  std::string text(2 * bytes.size(), '\0');
  char *from = bytes.data(), *to = text.data();
  std::size_t unread = bytes.size(), room = text.size();
  iconv_t converter = iconv_open("UTF-8", names[encoding]);
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread != 0) refuse_at(file.string(), fmt::format("it is not valid {} text; save it as UTF-8", names[encoding]));
  text.resize(text.size() - room);
  return text;
}

Node read_either_syntax(const Graph& graph, std::string_view text, const std::filesystem::path& file,
                        const ChainStart& start) {
  text = without_byte_order_mark(text);
  if (text.find('\0') != std::string_view::npos) refuse_at(file.string(), "it is not a graph: it holds binary data");
  return trimmed(text).starts_with('<') ? read_xml_text(graph, text, file) : read_chain_text(graph, text, file, start);
}

}  // namespace

Node read_graph_file(const Graph& graph, const std::filesystem::path& file) { return read_graph_file(graph, file, {}); }

Node read_graph_file(const Graph& graph, const std::filesystem::path& file, const ChainStart& start) {
  return read_either_syntax(graph, decoded(graph_file_bytes(file), file), file, start);
}

Node read_graph(const Graph& graph, std::string_view text, const std::filesystem::path& file) {
  return read_either_syntax(graph, text, file, {});
}

}  // namespace kiln
