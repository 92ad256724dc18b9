#pragma once

#include <kiln/engine/file_format.hpp>

#include <IexBaseExc.h>
#include <ImathBox.h>
#include <ImfFrameBuffer.h>

namespace kiln::io {

/// Keys of `Metadata::extra`: the data window and then the display window, and the chromaticities, as numbers.
inline constexpr const char *exr_windows_key = "exr:windows", *exr_chromaticities_key = "exr:chromaticities";

/// The attribute by which OpenEXR names a colour space, and its value for a file that holds none.
inline constexpr const char *exr_space_attribute = "colorInteropID", *exr_data_space = "data";

/// Of the three sample types that OpenEXR has.
Imf::PixelType exr_type(SampleType type);

/// Where OpenEXR finds the channels with these names among packed pixels.
Imf::FrameBuffer exr_frame(const ConstPixels& pixels, const std::vector<std::string>& channels);

/// OpenEXR's complaint, less the name of the file.
Error exr_error(std::string_view action, const Iex::BaseExc& failure);

std::unique_ptr<Reader> open_exr(const LoadRequest& request);

}  // namespace kiln::io
