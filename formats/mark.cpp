#include <kiln/formats/mark.hpp>

#include <fmt/format.h>
#include <kiln/formats/layout.hpp>
#include <kiln/support/words.hpp>

#include <cmath>
#include <sstream>

namespace kiln::io {
namespace {

constexpr std::string_view mark_start = "kiln: ";

std::string samples_in_mark(const Format& format) {
  return fmt::format("{}x{}", format.channels(), to_string(format.type));
}

}  // namespace

double white_sample(SampleType type) { return natural_full_scale({.light = Light::data, .type = type}); }

bool is_stretched(const ImageInfo& image) {
  const Format& format = image.format;
  return format.is_data() && white_sample(format.type) > 0 && format.scale != 1 && format.offset == 0 &&
         format.scale == full_scale_of(image) / white_sample(format.type);
}

std::string mark_for(const ImageInfo& image, bool reads_as_data) {
  const std::string samples = samples_in_mark(image.format);
  if (!image.format.is_data()) return reads_as_data ? fmt::format("{}colour {}", mark_start, samples) : "";
  const double full_scale = full_scale_of(image);
  const bool is_repeated = image.metadata.file.repeats_channel;
  const std::string_view meaning = is_stretched(image) ? " stretched" : image.metadata.labels ? " labels" : "";
  if (reads_as_data && !is_repeated && full_scale == natural_full_scale(image.format) && meaning.empty()) return {};
  return fmt::format("{}data {} {:.9g}{}{}", mark_start, samples, full_scale, meaning, is_repeated ? " repeated" : "");
}

bool is_mark(std::string_view text) {
  if (!text.starts_with(mark_start)) return false;
  text.remove_prefix(mark_start.size());
  return text.starts_with("data ") || text.starts_with("colour ");
}

void apply_mark(std::string_view mark, ImageInfo& image) {
  if (!is_mark(mark) || image.format.space) return;
  std::istringstream words{std::string{mark.substr(mark_start.size())}};
  std::string kind, samples, number;
  words >> kind >> samples >> number;
  if (samples != samples_in_mark(image.format)) return;
  if (kind == "colour") image.format = as_colour(image.format);

  const auto full_scale = read_number(number);
  if (kind != "data" || !full_scale || !std::isfinite(*full_scale) || *full_scale < 0) return;
  image.format = as_data(image.format);
  image.metadata.full_scale = full_scale;
  const double white = white_sample(image.format.type);
  if (mark.find(" stretched") != std::string_view::npos && white > 0 && *full_scale > 0)
    image.format.scale = *full_scale / white;
  if (mark.find(" labels") != std::string_view::npos) image.metadata.labels = true;
  if (mark.ends_with(" repeated")) image.metadata.file.repeats_channel = true;
}

}  // namespace kiln::io
