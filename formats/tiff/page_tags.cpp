#include "formats/tiff/page_tags.hpp"

#include "formats/bilevel.hpp"
#include "formats/extra.hpp"
#include "formats/tiff/geo.hpp"
#include "formats/tiff/imagej.hpp"
#include "formats/tiff/metadata.hpp"
#include "formats/tiff/ome.hpp"
#include "formats/tiff/photometric.hpp"
#include "formats/tiff/software.hpp"

#include <kiln/formats/bytes.hpp>
#include <kiln/formats/icc.hpp>
#include <kiln/formats/layout.hpp>
#include <kiln/formats/mark.hpp>
#include <kiln/support/length_units.hpp>
#include <kiln/support/words.hpp>

namespace kiln::io {
namespace {

bool is_in_other_model(const ImageInfo& image) { return image.metadata.file.colour_model != ColourModel::rgb; }

int photometric_for(const ImageInfo& image, const Params& save) {
  if (is_bilevel(save)) return is_fax(save) ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK;
  const FileDetails& file = image.metadata.file;
  const auto stored = read_number(extra_text(image.metadata, stored_photometric_key)).value_or(-1);
  if (file.colour_model == ColourModel::cmyk) return PHOTOMETRIC_SEPARATED;
  if (file.colour_model == ColourModel::lab)
    return stored == PHOTOMETRIC_ICCLAB || stored == PHOTOMETRIC_ITULAB ? static_cast<int>(stored) : PHOTOMETRIC_CIELAB;
  if (!image.format.is_data()) return image.format.colours == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK;
  return file.white_is_zero && !image.metadata.computed ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK;
}

void set_sample_tags(TiffHandle& tiff, const ImageInfo& image, const Params& save) {
  using enum SampleType;
  const Format& format = image.format;
  const bool is_signed = format.type == i8 || format.type == i16 || format.type == i32;
  const int integer_format = is_signed ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT,
            photometric = photometric_for(image, save);
  tiff.set(TIFFTAG_SAMPLESPERPIXEL, format.channels());
  tiff.set(TIFFTAG_BITSPERSAMPLE, is_bilevel(save) ? 1 : static_cast<int>(8 * size_of(format.type)));
  tiff.set(TIFFTAG_SAMPLEFORMAT, is_integer(format.type) ? integer_format : SAMPLEFORMAT_IEEEFP);
  tiff.set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  tiff.set(TIFFTAG_PHOTOMETRIC, photometric);
  if (photometric == PHOTOMETRIC_SEPARATED) return;

  // Lab's channels are laid out as those of grey or RGB are.
  const Format channels = is_in_other_model(image) ? as_colour(format) : format;
  std::vector<std::uint16_t> extras(channels.is_data() ? channels.colours - 1 : 0, EXTRASAMPLE_UNSPECIFIED);
  if (channels.has_alpha()) extras = {EXTRASAMPLE_UNASSALPHA};
  if (channels.alpha == Alpha::premultiplied) extras = {EXTRASAMPLE_ASSOCALPHA};
  if (!extras.empty()) tiff.set(TIFFTAG_EXTRASAMPLES, static_cast<int>(extras.size()), extras.data());
}

void set_compression_tags(TiffHandle& tiff, const Format& format, const Params& save) {
  const int code = tiff_compression(save);
  tiff.set(TIFFTAG_COMPRESSION, code);
  // libtiff's defaults take several times as long, for files that are a little smaller.
  if (code == COMPRESSION_ADOBE_DEFLATE) tiff.set(TIFFTAG_ZIPQUALITY, 3);
  if (code == COMPRESSION_ZSTD) tiff.set(TIFFTAG_ZSTD_LEVEL, 3);
  if (code == COMPRESSION_CCITTFAX4) tiff.set(TIFFTAG_GROUP4OPTIONS, 0U);
  if (code == COMPRESSION_JPEG) {
    const auto quality = static_cast<int>(save.integer("quality"));
    tiff.set(TIFFTAG_JPEGQUALITY, quality);
    if (quality <= 90 && !format.is_data() && format.channels() == 3) {
      tiff.set(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_YCBCR);
      tiff.set(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    }
  } else if (code != COMPRESSION_NONE && code != COMPRESSION_PACKBITS && is_integer(format.type) && !is_bilevel(save)) {
    // The predictor for floats is left out because many readers lack it.
    tiff.set(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
  }
}

void set_space_tags(TiffHandle& tiff, const ImageInfo& image) {
  std::string profile;
  if (is_in_other_model(image)) {
    profile = text_of(image.metadata.file.model_profile);
    const std::string white{extra_text(image.metadata, white_point_key)};
    std::vector<float> xy;
    for (const auto word : words_of(white)) xy.push_back(static_cast<float>(read_number(word).value_or(0)));
    if (xy.size() == 2) tiff.set(TIFFTAG_WHITEPOINT, xy.data());
  } else if (needs_profile(image.format)) {
    profile = text_of(profile_of(image.format));
  }
  if (!profile.empty()) tiff.set(TIFFTAG_ICCPROFILE, static_cast<std::uint32_t>(profile.size()), profile.data());
}

void set_resolution_tags(TiffHandle& tiff, const Metadata& metadata, bool is_ome) {
  const auto set = [&](int unit, double x, double y) {
    tiff.set(TIFFTAG_RESOLUTIONUNIT, unit);
    tiff.set(TIFFTAG_XRESOLUTION, x);
    tiff.set(TIFFTAG_YRESOLUTION, y);
  };
  // ImageJ keeps the spacing in these tags, whereas OME has another place for it.
  if (metadata.spacing && !(is_ome && metadata.resolution)) {
    set(RESUNIT_NONE, 1 / (*metadata.spacing)[0], 1 / (*metadata.spacing)[1]);
  } else if (metadata.resolution) {
    set(RESUNIT_INCH, (*metadata.resolution)[0], (*metadata.resolution)[1]);
  } else if (metadata.pixel_aspect != 1) {
    set(RESUNIT_NONE, 1, metadata.pixel_aspect);
  }
}

/// Only RGB in the usual types, or with a profile, reads as colour whatever else the file says. All else gets a mark.
std::string tiff_mark(const ImageInfo& image) {
  using enum SampleType;
  const Format& format = image.format;
  if (is_in_other_model(image)) return {};
  if (format.is_data()) return mark_for(image, false);
  const bool usual_type = format.type == u8 || format.type == u16 || !is_integer(format.type);
  return mark_for(image, !needs_profile(format) && (format.colours == 1 || !usual_type));
}

/// Whether the format's scale and offset say more than the mark does.
bool needs_calibration(const ImageInfo& image) {
  ImageInfo marked{{}, {.colours = image.format.channels(), .light = Light::data, .type = image.format.type}};
  if (!image.format.is_data() || image.format == marked.format) return false;
  apply_mark(tiff_mark(image), marked);
  return marked.format.scale == 1;
}

/// A pyramid gets OME's description where that holds as much, since ImageJ's knows of no levels.
bool uses_ome(const SaveRequest& request) {
  const ImageInfo& image = request.levels.front();
  if (is_ome_name(request.target)) return true;
  return request.levels.size() > 1 && (image.bounds.depth > 1 || image.metadata.spacing) && !needs_calibration(image) &&
         image.format.type != SampleType::f16 && ome_length_unit(image.metadata.unit);
}

}  // namespace

int tiff_compression(const Params& save) {
  static const std::map<std::string, int> codes{
      {"none", COMPRESSION_NONE},       {"deflate", COMPRESSION_ADOBE_DEFLATE}, {"lzw", COMPRESSION_LZW},
      {"zstd", COMPRESSION_ZSTD},       {"packbits", COMPRESSION_PACKBITS},     {"jpeg", COMPRESSION_JPEG},
      {"group4", COMPRESSION_CCITTFAX4}};
  return codes.at(save.text("compression"));
}

bool is_fax(const Params& save) { return tiff_compression(save) == COMPRESSION_CCITTFAX4; }

bool can_be_calibrated(const Format& format, const Params& save) {
  return format.is_data() && format.colours == 1 && (format.type == SampleType::u8 || format.type == SampleType::u16) &&
         tiff_compression(save) != COMPRESSION_JPEG && !is_ome_name(save.text("path"));
}

void set_coding_tags(TiffHandle& tiff, const ImageInfo& image, const Params& save) {
  set_sample_tags(tiff, image, save);
  set_compression_tags(tiff, image.format, save);
}

void set_page_tags(TiffHandle& tiff, const ImageInfo& image, const SaveRequest& request) {
  set_coding_tags(tiff, image, request.params);
  set_space_tags(tiff, image);
  set_resolution_tags(tiff, image.metadata, uses_ome(request));
  const bool is_volume = image.bounds.depth > 1 && !has_separate_pages(image.metadata) && !image.metadata.spacing;
  const auto note = SoftwareNote{tiff_mark(image), is_volume}.text();
  if (!note.empty()) tiff.set(TIFFTAG_SOFTWARE, note.c_str());
}

std::string stack_description(const SaveRequest& request, bool contiguous) {
  const ImageInfo& image = request.levels.front();
  const bool bilevel = is_bilevel(request.params);
  if (uses_ome(request) && bilevel) throw Error("kiln writes no 1-bit OME-TIFF; save a plain .tif of one level");
  if (uses_ome(request)) return ome_description(image, request.warn);
  const bool calibrated = needs_calibration(image);
  if ((image.bounds.depth == 1 || bilevel) && !image.metadata.spacing && !calibrated) return {};
  return imagej_description(image, {.contiguous = contiguous, .calibrated = calibrated});
}

TiffFields first_page_fields(const SaveRequest& request, const std::string& stack_description) {
  const ImageInfo& image = request.levels.front();
  TiffFields fields = tiff_note_fields(image.metadata, request.warn);
  if (!stack_description.empty()) fields[TIFFTAG_IMAGEDESCRIPTION] = TiffField::of_text(stack_description);
  if (image.metadata.to_map || request.params.boolean("keep-metadata"))
    fields.merge(geotiff_fields(image, request.warn));
  return fields;
}

}  // namespace kiln::io
