#include "ops/io/source.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/support/byte_sink.hpp>
#include <kiln/support/file_errors.hpp>
#include <kiln/support/locations.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>

namespace kiln::io {
namespace {

/// Line breaks, missing padding and the alphabet for URLs are all accepted.
std::string base64_decoded(std::string text) try {
  std::erase_if(text, [](char letter) { return white_space.find(letter) != std::string_view::npos; });
  text.erase(text.find_last_not_of('=') + 1);
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  const std::size_t size = text.size() * 3 / 4;
  text.resize((text.size() + 3) / 4 * 4, 'A');

  namespace iterators = boost::archive::iterators;
  using Bytes = iterators::transform_width<iterators::binary_from_base64<std::string::const_iterator>, 8, 6>;
  std::string bytes(Bytes{text.cbegin()}, Bytes{text.cend()});
  bytes.resize(size);
  return bytes;
} catch (const boost::archive::iterators::dataflow_exception&) {
  throw Error("it holds a character that is not base64");
}

std::shared_ptr<ByteSource> copy_of_data(std::string_view uri) {
  const auto comma = uri.find(',');
  std::string bytes = percent_decoded(uri.substr(comma + 1));
  if (canonical_name(uri.substr(0, comma)).ends_with("base64")) bytes = base64_decoded(std::move(bytes));
  std::shared_ptr<ByteSink> copy = scratch_file();
  copy->append(bytes_of(bytes));
  return copy;
}

/// It can be read only once, so every loader of the process shares one copy.
std::shared_ptr<ByteSource> copy_of_standard_input() {
  static const auto shared = [] {
    if (::isatty(STDIN_FILENO) != 0) throw Error("it is a terminal; pipe an image in, or name a file");
    return pipe_source(STDIN_FILENO);
  }();
  return shared;
}

}  // namespace

Source::Source(const Params& loader) : Source(loader.text(source_settings(loader).front().name)) {}

Source::Source(const std::string& location) {
  if (const auto local = local_file(location)) {
    file_ = name_ = *local;
    return;
  }
  const bool is_data = uri_scheme(location) == "data";
  if (!is_data && !is_standard_stream(location)) {
    throw Error(fmt::format("{} is not on this machine, and kiln fetches nothing: download it and give its path",
                            in_quotes(location)));
  }
  name_ = is_data ? "the data: URI" : "standard input";
  copy_ = naming(name_, [&] { return is_data ? copy_of_data(location) : copy_of_standard_input(); });
  file_ = copy_->path();
}

std::vector<Setting> source_settings(const Params& loader) {
  for (const auto* name : {"uri", "path"}) {
    if (loader.has(name) && !loader.text(name).empty()) return {{name, loader.text(name)}};
  }
  throw Error("the parameter 'path' must be set, or else 'uri'");
}

}  // namespace kiln::io
