#include "formats/raw/container.hpp"
#include "formats/raw/metadata.hpp"
#include "formats/raw/params.hpp"
#include "formats/reader_filter.hpp"
#include "formats/subformat.hpp"

#include <kiln/engine/module.hpp>
#include <kiln/formats/params.hpp>

namespace kiln::io {
namespace {

constexpr std::string_view raw_name = "camera raw";

/// The module's reader, with the metadata that the file's container holds.
class DescribedRawReader final : public ReaderFilter {
public:
  DescribedRawReader(std::unique_ptr<Reader> reader, const LoadRequest& request) : ReaderFilter(std::move(reader)) {
    read_raw_metadata(request.source, info_.metadata, request.warn);
  }
};

const FileFormat& raw_codec() { return format_in({.name = "raw", .package = "libraw-dev"}, raw_name); }

std::unique_ptr<Reader> open_raw(const LoadRequest& request) {
  const FileFormat& codec = raw_codec();
  check_raw_is_whole(request.source);
  return std::make_unique<DescribedRawReader>(codec.open(request), request);
}

bool has_raw_signature(std::span<const std::byte> start) {
  const auto container = raw_container_of(start);
  return container && container != RawContainer::tiff;
}

constexpr Param raw_load_params[]{shrink_param, demosaic_param, white_balance_param, brightness_param,
                                  camera_matrix_param};

const RegisterFileFormat raw{{
    .name = raw_name,
    .extensions = ".3fr .arw .cr2 .cr3 .crw .dcr .dng .erf .fff .iiq .k25 .kdc .mef .mos .mrw .nef .nrw .orf .pef .raf "
                  ".rw2 .rwl .sr2 .srf .srw .x3f",
    .recognises = has_raw_signature,
    .open = open_raw,
    .load_params = raw_load_params,
    .codec = raw_codec,
}};

const RegisterSubformat raw_in_tiff{{.name = raw_name, .general = "TIFF", .recognises = is_raw_tiff}};

}  // namespace
}  // namespace kiln::io
