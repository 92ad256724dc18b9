#include "ops/io/storage.hpp"

#include "formats/bilevel.hpp"

#include <fmt/format.h>
#include <kiln/formats/mark.hpp>

namespace kiln::io {
namespace {

/// The image's format with another sample type, as its own file held it or else as files usually do.
Format with_type(const Format& format, SampleType type, const Metadata& metadata = {}) {
  if (format.type == type && (is_integer(type) || format.is_data())) return format;
  Format wanted = format;
  wanted.type = type;
  wanted.scale = 1;
  wanted.offset = 0;
  if (format.is_data()) return wanted;
  const bool premultiplied = !is_integer(type) && metadata.file.premultiplied_floats;
  if (format.has_alpha()) wanted.alpha = premultiplied ? Alpha::premultiplied : Alpha::straight;
  const bool encoded = is_integer(type) || (format.space && metadata.file.encoded_floats);
  wanted.light = encoded ? Light::encoded : Light::linear;
  return wanted;
}

/// Linear pixels are described by their primaries alone, which only approximate a profile that is made of tables.
Format with_exact_space(Format stored) {
  if (stored.light == Light::linear && needs_table(stored.colour_space())) {
    ColourSpace plain = *stored.space;
    plain.icc.clear();
    stored.space = std::make_shared<const ColourSpace>(std::move(plain));
  }
  return stored;
}

class StorageChooser {
public:
  StorageChooser(const FileFormat& file, const ImageInfo& image, const Params& save)
      : file_(file), image_(image), save_(save), format_(image.format), full_scale_(full_scale_of(image)) {
    if (save.boolean("strip")) format_.space = nullptr;
  }

  Storage in_type(SampleType type, TypeMeaning meaning) const {
    const Format stored = nearest(type);
    if (stored.type != type) {
      throw Error(fmt::format("{} cannot hold {} samples; the nearest type is {}", file_.name, to_string(type),
                              to_string(stored.type)));
    }
    if (!format_.is_data()) return {stored};
    if (meaning == TypeMeaning::map_full_scale) return {stretched(stored), Misfit::refuse};
    const bool narrows_integers = is_integer(type) && holds_whole_numbers();
    return {without_scaling(stored), narrows_integers ? Misfit::refuse : Misfit::clamp_and_warn, full_scale_in(type)};
  }

  Storage by_default() const {
    if (!format_.is_data()) return {nearest(image_.metadata.file_type)};
    return {for_data(), Misfit::refuse};
  }

private:
  /// What the kind of file makes of the image in this type.
  Format nearest(SampleType type) const {
    if (is_bilevel(save_)) return before_thresholding();
    Format wanted = with_type(format_, type, image_.metadata);
    const bool flattened = wanted.has_alpha() && !file_.stored_format(wanted, save_).has_alpha();
    if (flattened && !background_of(save_).is_grey()) wanted.colours = 3;
    return with_exact_space(file_.stored_format(wanted, save_));
  }

  /// Mid-grey is that of sRGB. An image that is black and white already has none, and keeps its space.
  Format before_thresholding() const {
    if (format_.is_data() && format_.colours > 1)
      throw Error(fmt::format("one bit cannot hold {} channels of data", format_.colours));
    const bool keeps_space = image_.metadata.extra.contains(stored_bilevel_key) && !image_.metadata.computed;
    return {.colours = 1,
            .light = format_.is_data() ? Light::data : Light::encoded,
            .type = SampleType::u8,
            .space = keeps_space ? format_.space : nullptr};
  }

  bool has_type(SampleType type) const { return nearest(type).type == type; }

  bool holds_whole_numbers() const {
    const bool was_widened = !image_.metadata.computed && image_.metadata.file.widened_integers;
    return was_widened || (is_integer(format_.type) && format_.scale == 1 && format_.offset == 0);
  }

  /// A user who asks for integers has brought the numbers into their range. The data's full scale then still holds
  /// only if it lies in that range too, and is more than the 1 that any floats have.
  double full_scale_in(SampleType type) const {
    if (!is_integer(type) || type == format_.type) return full_scale_;
    const double of_type = white_sample(type);
    const bool is_of_floats = full_scale_ == 1 && !is_integer(image_.metadata.file_type);
    const bool is_too_large = of_type > 0 && full_scale_ > of_type;
    return full_scale_ == 0 || is_of_floats || is_too_large ? of_type : full_scale_;
  }

  /// A scaling that kiln added, to show the data, is left off when the user asks for the numbers.
  Format without_scaling(Format stored) const {
    if (is_stretched(image_)) stored.scale = 1;
    return stored;
  }

  /// The format in which the largest sample, or 1 in floats, stands for the data's full scale.
  Format stretched(Format stored) const {
    const double white = white_sample(stored.type);
    if (full_scale_ == 0 || white == 0) return stored;
    stored.scale = full_scale_ / white;
    stored.offset = 0;
    return stored;
  }

  /// Whether the data has fewer bits than its type, as a fax or a 12-bit scan has, and would look black as it is.
  /// A format with floats is also one for measurements, so only single bits are stretched there. Numbers
  /// that kiln saved as they are stay so.
  bool needs_stretching_to_show() const {
    const FileDetails& input = image_.metadata.file;
    if (image_.metadata.labels) return false;
    if (!is_integer(format_.type) || full_scale_ >= natural_full_scale(format_) || input.was_marked) return false;
    return full_scale_ == 1 || (input.is_picture && !has_type(SampleType::f32));
  }

  /// The integers in which computed data is saved where there are no floats.
  SampleType original_type() const {
    return full_scale_ > white_sample(SampleType::u8) ? SampleType::u16 : image_.metadata.file_type;
  }

  Format for_data() const {
    const bool is_for_viewing = file_.purpose != FilePurpose::arrays;
    const SampleType input_type = image_.metadata.file_type;
    if (file_.purpose == FilePurpose::textures && image_.metadata.computed && has_type(input_type)) {
      return is_integer(input_type) ? stretched(nearest(input_type)) : nearest(input_type);
    }

    Format own = nearest(format_.type);
    if (own.type == format_.type) {
      if (is_for_viewing && (is_stretched(image_) || needs_stretching_to_show())) return stretched(own);
      if (own.scale == format_.scale && own.offset == format_.offset) return own;
    }
    // Labels keep their numbers, in the widest type that a format for pictures has.
    if (image_.metadata.labels) return nearest(has_type(SampleType::f32) ? SampleType::f32 : SampleType::u16);
    if (!has_type(SampleType::f32)) return stretched(nearest(original_type()));
    const Format floats = nearest(SampleType::f32);
    return is_for_viewing && is_integer(format_.type) ? stretched(floats) : floats;
  }

  const FileFormat& file_;
  const ImageInfo& image_;
  const Params& save_;
  Format format_;
  double full_scale_;
};

}  // namespace

Storage choose_storage(const FileFormat& file, const ImageInfo& image, const Params& save, TypeMeaning meaning) {
  const StorageChooser chooser{file, image, save};
  if (save.has("type")) return chooser.in_type(save.choice<SampleType>("type"), meaning);
  if (!save.has("bitdepth") || is_bilevel(save)) return chooser.by_default();
  return chooser.in_type(save.text("bitdepth") == "8" ? SampleType::u8 : SampleType::u16, TypeMeaning::map_full_scale);
}

Colour background_of(const Params& save) {
  return save.has("background") ? save.colour("background") : Colour{1, 1, 1};
}

}  // namespace kiln::io
