#pragma once

#include <IexBaseExc.h>
#include <ImathBox.h>
#include <ImfCompression.h>
#include <ImfFrameBuffer.h>
#include <kiln/engine/file_format.hpp>

namespace kiln::io {

/// Of the three sample types that OpenEXR has.
Imf::PixelType exr_type(SampleType type);

/// These convert between a window, which includes its last pixel, and a region. Throws Error if no region is as large.
Imath::Box2i exr_window(const Region& region);
Region region_of_window(const Imath::Box2i& window);

/// How many scanlines are compressed together, by the file format's specification.
std::int64_t scanlines_in_chunk(Imf::Compression compression);

/// Where OpenEXR finds the channels with these names among these pixels.
Imf::FrameBuffer exr_frame(const ConstPixels& pixels, const std::vector<std::string>& channels);

/// OpenEXR's complaint, less the name of the file.
Error exr_error(std::string_view action, const Iex::BaseExc& failure);

}  // namespace kiln::io
