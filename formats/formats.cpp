#include "formats/formats.hpp"

#include "formats/file.hpp"

#include <fmt/format.h>
#include <kiln/support/locations.hpp>
#include <kiln/support/words.hpp>

#include <boost/algorithm/string/case_conv.hpp>
#include <sstream>

namespace kiln::io {
namespace {

bool has_extension_of(const std::filesystem::path& file, const FileFormat& format) {
  const auto name = boost::to_lower_copy(file.filename().string());
  std::istringstream extensions{std::string{format.extensions}};
  for (std::string extension; extensions >> extension;) {
    if (name.ends_with(extension)) return true;
  }
  return false;
}

bool can_load(const FileFormat& format) { return format.open != nullptr || !format.load_op.empty(); }

}  // namespace

FileFormat format_for_loading(const std::filesystem::path& file) {
  std::array<std::byte, 4096> buffer{};
  const auto start = std::span{buffer}.first(File{file}.read_some(0, buffer));
  if (start.empty()) throw Error("the file is empty");

  auto formats = all_file_formats();
  std::erase_if(formats, std::not_fn(can_load));
  for (const auto& format : formats) {
    if (format.recognises != nullptr && format.recognises(start)) return format;
  }
  std::vector<std::string_view> names;
  for (const auto& format : formats) {
    if (has_extension_of(file, format)) return format;
    names.push_back(format.name);
  }
  throw Error(fmt::format("not a kind of file that kiln reads, which are {}", fmt::join(names, ", ")));
}

FileFormat format_for_saving(const std::filesystem::path& file) {
  std::vector<std::string_view> extensions;
  for (const auto& format : all_file_formats()) {
    if (format.create == nullptr) continue;
    if (has_extension_of(file, format)) return format;
    extensions.push_back(format.extensions);
  }
  throw Error(fmt::format("the name must end in an extension that kiln writes, or --format give one: {}",
                          fmt::join(extensions, " ")));
}

std::string named_extension(const Params& save) {
  if (!save.has("format")) return is_standard_stream(save.text("path")) ? ".png" : "";
  const auto name = canonical_name(save.text("format"));
  return name.starts_with('.') ? name : '.' + name;
}

std::int64_t chosen_index(const Params& load, std::string_view name, std::int64_t count) {
  const auto index = load.has(name) ? load.integer(name) : 0;
  if (index < count && (load.has(name) || count == 1)) return index;

  const auto things = name == "time" ? "time points" : fmt::format("{}s", name);
  if (count == 1)
    throw Error(fmt::format("{}={}, but the file has no separate {} to choose from", name, index, things));
  throw Error(
      fmt::format("the file has {1} {2}: choose one with `load {0}=N` or `--set input.{0}=N`, from {0}=0 to {0}={3}",
                  name, count, things, count - 1));
}

void expect_no_choice(const Params& load) {
  for (const auto* name : {"channel", "time", "level", "page"}) chosen_index(load, name, 1);
}

Region checked_bounds(std::uint64_t width, std::uint64_t height, std::uint64_t depth) {
  // Small enough that no count of bytes overflows.
  constexpr double most_pixels = 0x1p56;
  const auto size = fmt::format(fmt::runtime(depth == 1 ? "{}x{}" : "{}x{}x{}"), width, height, depth);
  if (std::min({width, height, depth}) == 0) throw Error(fmt::format("the image is empty ({})", size));
  if (std::max({width, height, depth}) >= Region::limit || static_cast<double>(width) * height * depth > most_pixels) {
    throw Error(fmt::format("the header claims an impossible size, {}", size));
  }
  return {.width = static_cast<std::int64_t>(width),
          .height = static_cast<std::int64_t>(height),
          .depth = static_cast<std::int64_t>(depth)};
}

Format as_data(const Format& format) {
  if (format.is_data()) return format;
  return {.colours = format.channels(), .light = Light::data, .type = format.type};
}

Format as_colour(const Format& format) {
  if (!format.is_data()) return format;
  return {.colours = format.colours < 3 ? 1 : 3,
          .alpha = format.colours % 2 == 0 ? Alpha::straight : Alpha::none,
          .light = is_integer(format.type) ? Light::encoded : Light::linear,
          .type = format.type};
}

}  // namespace kiln::io
