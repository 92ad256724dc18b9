#pragma once

#include "formats/tiff/description.hpp"

namespace kiln::io {

/// The key of `Metadata::extra` for the unit of calibrated values, such as "HU".
inline constexpr const char* value_unit_key = "tiff:value-unit";

/// The lines `key=value` of ImageJ's description, with the values in UTF-8.
class ImageJEntries {
public:
  explicit ImageJEntries(std::string_view description);

  bool has(const std::string& key) const { return entries_.contains(key); }
  /// Empty if there is no such entry.
  std::string text(const std::string& key) const;
  std::optional<double> number(const std::string& key) const;
  std::optional<std::int64_t> count(const std::string& key) const;

private:
  std::map<std::string, std::string> entries_;
};

StackDescription parse_imagej(std::string_view text, const DescribedPages& pages);

struct ImageJOptions {
  /// The planes are uncompressed strips, and follow one another with nothing between them.
  bool contiguous = false;
  /// The format's scale and offset are to be stated.
  bool calibrated = false;
};

std::string imagej_description(const ImageInfo& image, const ImageJOptions& options);

}  // namespace kiln::io
