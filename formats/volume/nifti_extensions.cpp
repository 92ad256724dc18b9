#include "formats/volume/nifti_extensions.hpp"

#include "formats/extra.hpp"

#include <fmt/format.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/mark.hpp>

#include <cstring>

namespace kiln::io {
namespace {

/// Holds the extensions as they are written again.
constexpr const char* nifti_extensions_key = "nifti:extensions";

constexpr std::uint64_t most_extension_bytes = std::uint64_t{64} << 20;
constexpr std::size_t extension_alignment = 16;
constexpr std::int32_t comment_code = 6;

struct ExtensionStart {
  /// Counts these two numbers too.
  std::int32_t size = 0, code = 0;
};

std::string encoded_extension(std::int32_t code, std::string_view content) {
  const std::size_t size =
      (sizeof(ExtensionStart) + content.size() + extension_alignment - 1) / extension_alignment * extension_alignment;
  const ExtensionStart start{static_cast<std::int32_t>(size), code};
  std::string bytes{text_of(std::as_bytes(std::span{&start, 1}))};
  bytes += content;
  bytes.resize(size);
  return bytes;
}

}  // namespace

void read_nifti_extensions(Metadata& metadata, const NiftiHeader& header, ByteSource& file, const Warn& warn) {
  std::array<std::byte, NiftiHeader::flag_bytes> flag{};
  file.read_some(header.size() - flag.size(), flag);
  if (flag[0] == std::byte{}) return;

  const std::uint64_t end =
      header.paired ? file.size() : std::min<std::uint64_t>(header.fields.vox_offset, file.size());
  std::string kept;
  ExtensionStart start;
  const auto start_bytes = std::as_writable_bytes(std::span{&start, 1});
  for (std::uint64_t at = header.size(); at + sizeof start <= end; at += start.size) {
    if (file.read_some(at, start_bytes) < sizeof start) break;
    if (header.order != std::endian::native) swap_bytes(start_bytes, sizeof start.size);
    // The standard has readers ignore all from an extension with an impossible size on.
    if (start.size < std::ssize(start_bytes) || at + start.size > end) break;
    if (at + start.size > most_extension_bytes) {
      warn(fmt::format("its extensions beyond the first {} MiB are left out", most_extension_bytes >> 20));
      break;
    }
    std::string content(start.size - sizeof start, '\0');
    if (file.read_some(at + sizeof start, std::as_writable_bytes(std::span{content})) < content.size()) break;
    if (start.code == comment_code && is_mark(content)) {
      metadata.file.mark = content.substr(0, content.find('\0'));
    } else {
      kept += encoded_extension(start.code, content);
    }
  }
  if (!kept.empty()) metadata.extra[nifti_extensions_key] = std::move(kept);
}

std::string nifti_extensions_for(const SaveRequest& request, const std::string& mark) {
  std::string extensions;
  if (request.params.boolean("keep-metadata")) {
    extensions = extra_text(request.levels.front().metadata, nifti_extensions_key);
  }
  return mark.empty() ? extensions : extensions + encoded_extension(comment_code, mark + '\0');
}

}  // namespace kiln::io
