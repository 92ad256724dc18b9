#include "formats/volume/analyze.hpp"
#include "formats/volume/data_encoder.hpp"
#include "formats/volume/data_files.hpp"
#include "formats/volume/gzip_source.hpp"
#include "formats/volume/nifti_extensions.hpp"
#include "formats/volume/nifti_metadata.hpp"
#include "formats/volume/voxel_array.hpp"

#include <fmt/format.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/mark.hpp>
#include <kiln/formats/params.hpp>
#include <kiln/support/file_errors.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>

namespace kiln::io {
namespace {

struct NiftiType {
  int code;
  SampleType type;
  /// More than one makes it colour.
  int channels = 1;
  Widened widened = Widened::no;
};

constexpr NiftiType nifti_types[]{
    {NIFTI_TYPE_UINT8, SampleType::u8},
    {NIFTI_TYPE_INT8, SampleType::i8},
    {NIFTI_TYPE_UINT16, SampleType::u16},
    {NIFTI_TYPE_INT16, SampleType::i16},
    {NIFTI_TYPE_UINT32, SampleType::u32},
    {NIFTI_TYPE_INT32, SampleType::i32},
    {NIFTI_TYPE_FLOAT32, SampleType::f32},
    {NIFTI_TYPE_FLOAT64, SampleType::f64},
    {NIFTI_TYPE_INT64, SampleType::f64, 1, Widened::from_i64},
    {NIFTI_TYPE_UINT64, SampleType::f64, 1, Widened::from_u64},
    {NIFTI_TYPE_RGB24, SampleType::u8, 3},
    {NIFTI_TYPE_RGBA32, SampleType::u8, 4},
};

bool recognises_nifti(std::span<const std::byte> start) {
  const auto is_header = [](std::span<const std::byte> bytes) {
    return has_nifti_magic(bytes) || has_analyze_header(bytes);
  };
  return is_gzip(start) ? is_header(peek_gzip(start, sizeof(nifti_2_header))) : is_header(start);
}

std::shared_ptr<ByteSource> open_raw_or_gzip(const std::shared_ptr<ByteSource>& file) {
  std::array<std::byte, 2> start{};
  file->read_some(0, start);
  return is_gzip(start) ? open_gzip(file) : file;
}

/// The name that differs from a pair's header in its extension, which is given in both cases.
std::filesystem::path name_beside(std::filesystem::path header, const char* lower, const char* upper) {
  if (canonical_name(header.extension().string()) == ".gz") header.replace_extension();
  return header.replace_extension(header.extension() == ".HDR" ? upper : lower);
}

std::filesystem::path img_beside(const LoadRequest& header) {
  if (reads_unnamed_file(header)) {
    throw Error("the header's voxels are in an .img file that is found by its name, so give the header's path");
  }
  const DataFiles allowed{header, {".hdr", ".hdr.gz"}};
  const std::filesystem::path plain = name_beside(header.path, ".img", ".IMG"), compressed = plain.string() + ".gz";
  std::error_code ignored;
  return allowed.find((!exists(plain, ignored) && exists(compressed, ignored) ? compressed : plain).filename());
}

/// SPM may keep the true orientation in a MATLAB file, and what the header says is then wrong.
NiftiHeader read_analyze_header(std::span<const std::byte> start, const LoadRequest& request) {
  NiftiHeader header = decode_analyze_header(start);
  const auto matrix = name_beside(request.path, ".mat", ".MAT");
  if (std::error_code ignored; exists(symlink_status(matrix, ignored))) {
    header.fields.sform_code = NIFTI_XFORM_UNKNOWN;
    request.warn(
        fmt::format("it is read without an orientation, since kiln cannot read the one in {}", matrix.string()));
  }
  return header;
}

/// Voxels may begin with any bytes, so here the name says whether they are compressed.
std::shared_ptr<ByteSource> open_img(const std::filesystem::path& file) {
  return naming(file, [&] { return file.extension() == ".gz" ? open_gzip(file_source(file)) : file_source(file); });
}

std::vector<ArrayAxis> nifti_axes(const nifti_2_header& fields, int channels) {
  const std::int64_t count = fields.dim[0];
  if (count < 1 || count > 7) throw Error(fmt::format("the header gives {} dimensions, not 1 to 7", count));
  std::vector<ArrayAxis> axes;
  if (channels > 1) axes.push_back({ArrayAxis::Role::channel, static_cast<std::uint64_t>(channels)});
  for (int axis = 1; axis <= count; ++axis) {
    const std::int64_t size = fields.dim[axis];
    if (size < 1) throw Error(fmt::format("the header gives dimension {} a size of {}", axis, size));
    const auto role = axis <= 3 ? ArrayAxis::Role::space : axis == 4 ? ArrayAxis::Role::time : ArrayAxis::Role::channel;
    axes.push_back({role, static_cast<std::uint64_t>(size)});
  }
  return axes;
}

std::unique_ptr<Reader> open_nifti(const LoadRequest& request) {
  std::array<std::byte, sizeof(nifti_2_header)> buffer{};
  const auto start = std::span{buffer}.first(open_raw_or_gzip(request.source)->read_some(0, buffer));
  const bool analyze = has_analyze_header(start);
  const NiftiHeader header = analyze ? read_analyze_header(start, request) : decode_nifti_header(start);
  const nifti_2_header& fields = header.fields;
  const auto* type = std::ranges::find(nifti_types, int{fields.datatype}, &NiftiType::code);
  if (type == std::end(nifti_types)) {
    throw Error(fmt::format("{} datatype {} is not read; integers, real floats and RGB are",
                            analyze ? "Analyze" : "NIfTI", int{fields.datatype}));
  }
  // A slope of 0 stands for no scaling, and some programs write NaN for the same.
  const bool scaled = std::isnormal(fields.scl_slope) && type->channels == 1;
  std::vector<std::filesystem::path> img;
  if (header.paired) img.push_back(img_beside(request));
  const auto open_data = [img, source = request.source] {
    return img.empty() ? open_raw_or_gzip(source) : open_img(img.front());
  };
  Metadata metadata = metadata_of(header);
  if (!analyze) read_nifti_extensions(metadata, header, *open_raw_or_gzip(request.source), request.warn);
  return open_voxels({.axes = nifti_axes(fields, type->channels),
                      .type = type->type,
                      .widened = type->widened,
                      .order = header.order,
                      .scale = scaled ? fields.scl_slope : 1,
                      .offset = scaled && std::isfinite(fields.scl_inter) ? fields.scl_inter : 0,
                      .colour = type->channels > 1,
                      .metadata = std::move(metadata),
                      .open = open_data,
                      .start = static_cast<std::uint64_t>(fields.vox_offset),
                      .files = img},
                     request.params);
}

Format stored_in_nifti(const Format& wanted, const Params& /*save*/) {
  Format stored = wanted;
  if (stored.type == SampleType::f16) stored.type = SampleType::f32;
  if (wanted.is_data()) return stored;
  if (wanted.channels() > 1) {
    stored = {
        .alpha = wanted.has_alpha() ? Alpha::straight : Alpha::none, .light = Light::encoded, .type = SampleType::u8};
  }
  // The file cannot name a curve, so grey is stored as a reader will assume.
  stored.light = is_integer(stored.type) ? Light::encoded : Light::linear;
  stored.space = nullptr;
  return stored;
}

NiftiHeader nifti_header_for(const SaveRequest& request, int planes) {
  const ImageInfo& image = request.levels.front();
  const Format& format = image.format;
  const Region& bounds = image.bounds;
  NiftiHeader header;
  if (std::max({bounds.width, bounds.height, bounds.depth}) > INT16_MAX) header.version = 2;

  nifti_2_header& fields = header.fields;
  const std::array<std::int64_t, 8> dimensions{
      planes > 1 ? 5 : 3, bounds.width, bounds.height, bounds.depth, 1, planes, 1, 1};
  for (int i = 0; i < 8; ++i) fields.dim[i] = dimensions[i];
  fields.datatype = std::ranges::find_if(nifti_types, [&](const NiftiType& type) {
                      return type.type == format.type && type.channels == format.channels() / planes;
                    })->code;
  fields.bitpix = 8 * format.pixel_bytes() / planes;
  fields.scl_slope = format.scale;
  fields.scl_inter = format.offset;
  describe_in(header, request);
  return header;
}

bool wants_gzip(const SaveRequest& request) {
  const bool gzip = canonical_name(request.target.extension().string()) == ".gz";
  if (request.params.is_set("compression") && request.params.text("compression") != (gzip ? "deflate" : "none")) {
    throw Error("NIfTI's name decides its compression: .nii has none, and .nii.gz has deflate");
  }
  return gzip;
}

/// The channels of data follow each other in the file, so all but the first wait in files of their own until the end.
class NiftiWriter final : public Writer {
public:
  explicit NiftiWriter(const SaveRequest& request) : encoder_(create_encoder(request.sink, wants_gzip(request))) {
    const ImageInfo& image = request.levels.front();
    const int planes = image.format.is_data() ? image.format.channels() : 1;
    // The header's intent says that the voxels are labels, so the mark need not.
    ImageInfo marked = image;
    marked.metadata.labels = false;
    const std::string mark = mark_for(marked, image.format.is_data() || image.format.channels() == 1);
    encoder_->append(
        bytes_of(encode_nifti_header(nifti_header_for(request, planes), nifti_extensions_for(request, mark))));
    for (int plane = 1; plane < planes; ++plane) later_planes_.push_back(scratch_file(request.target));
  }

  void write(std::size_t /*level*/, const ConstPixels& band) override {
    const std::size_t pixels = band.region.pixels(), pixel_bytes = band.format.pixel_bytes();
    if (later_planes_.empty()) return encoder_->append({band.data, pixels * pixel_bytes});

    const std::size_t sample_bytes = size_of(band.format.type);
    std::vector<std::byte> samples(pixels * sample_bytes);
    for (std::size_t plane = 0; plane <= later_planes_.size(); ++plane) {
      for (std::size_t i = 0; i < pixels; ++i) {
        std::memcpy(&samples[i * sample_bytes], band.data + i * pixel_bytes + plane * sample_bytes, sample_bytes);
      }
      plane == 0 ? encoder_->append(samples) : later_planes_[plane - 1]->append(samples);
    }
  }

  void finish() override {
    for (; !later_planes_.empty(); later_planes_.pop_front()) append_plane(*later_planes_.front());
    encoder_->finish();
    encoder_.reset();
  }

private:
  void append_plane(ByteSource& plane) {
    std::vector<std::byte> buffer(std::size_t{1} << 20);
    for (std::uint64_t offset = 0; offset < plane.size(); offset += buffer.size()) {
      encoder_->append(std::span{buffer}.first(plane.read_some(offset, buffer)));
    }
  }

  std::unique_ptr<DataEncoder> encoder_;
  std::deque<std::shared_ptr<ByteSink>> later_planes_;
};

constexpr Param nifti_load_params[]{data_folder_param};
constexpr Param nifti_save_params[]{compression_param("none deflate", "none")};

const RegisterFileFormat nifti_format{{
    .name = "NIfTI",
    .extensions = ".nii .nii.gz",
    .recognises = recognises_nifti,
    .open = open_nifti,
    .stored_format = stored_in_nifti,
    .create = [](const SaveRequest& request) -> std::unique_ptr<Writer> {
      return std::make_unique<NiftiWriter>(request);
    },
    .holds_volumes = true,
    .holds_metadata = {},
    .purpose = FilePurpose::arrays,
    .load_params = nifti_load_params,
    .save_params = nifti_save_params,
}};

}  // namespace
}  // namespace kiln::io
