// What the ops that make or read labels and masks have in common.

#pragma once

#include <kiln/engine/image_info.hpp>

#include <cstdint>
#include <utility>

namespace kiln::label {

/// What the 32 bits of a job's sample stand for. kernels/measure.cl and kernels/watershed.cl have the same values.
enum class LabelSamples : std::int32_t { floats, bits_of_i32, bits_of_u32 };

/// How data of this format reaches an op that sets `integers_as_bits`, if the op reads it as exactly as it can.
inline LabelSamples label_samples_of(const Format& format) {
  if (format.scale != 1 || format.offset != 0) return LabelSamples::floats;
  if (format.type == SampleType::i32) return LabelSamples::bits_of_i32;
  return format.type == SampleType::u32 ? LabelSamples::bits_of_u32 : LabelSamples::floats;
}

/// Describes labels that lie on the grid of an image.
inline ImageInfo labels_for(const ImageInfo& image) {
  Metadata metadata = image.metadata;
  metadata.file_type = SampleType::u32;
  metadata.full_scale = 0;
  metadata.overshoot = 0;
  metadata.labels = true;
  return {image.bounds, {.colours = 1, .light = Light::data, .type = SampleType::u32}, std::move(metadata)};
}

/// The metadata of a mask of zeros and ones that was made from an image with this metadata.
inline Metadata mask_metadata(Metadata metadata) {
  metadata.file_type = SampleType::u8;
  metadata.full_scale = 1;
  metadata.overshoot = 0;
  metadata.labels = false;
  return metadata;
}

}  // namespace kiln::label
