#pragma once

#include "formats/raw/module/stream.hpp"
#include "formats/raw/params.hpp"

#include <libraw.h>
#include <kiln/engine/region.hpp>

#include <cstdint>
#include <memory>

namespace kiln::io {

struct RawSettings {
  /// Which of the file's exposures to read.
  unsigned shot = 0;
  Demosaic demosaic = Demosaic::ahd;
  WhiteBalance white_balance = WhiteBalance::camera;
  /// Makes one pixel of every two by two of a mosaic, which needs no interpolation.
  bool half_size = false;
};

/// Pixels with room for four of the sensor's channels each, not yet turned upright. A RawDecoder owns them.
struct SensorPixels {
  const std::uint16_t (*data)[4] = nullptr;
  std::int64_t width = 0, height = 0;
};

/// LibRaw on one file. It prints nothing, and throws Error on any damage that it finds.
/// The constructor reads the headers. One of the three functions that are not const may then be called, once.
class RawDecoder {
public:
  RawDecoder(std::shared_ptr<ByteSource> file, const RawSettings& settings);

  /// What LibRaw knows of the file at this stage.
  const libraw_data_t& data() const { return libraw_->imgdata; }

  /// The size that `develop` would give.
  Region measure();
  /// The numbers that the sensor recorded. A pixel of a mosaic has 0 in all channels but its own.
  SensorPixels unpack();
  /// Linear light from 0 for black to 65535 for saturation, white-balanced and demosaiced. Highlights are clipped so
  /// that they are neutral.
  SensorPixels develop();

private:
  void decode_sensor_data();
  /// Whether LibRaw's threads give the same pixels however many they are.
  bool develops_alike_on_threads() const;
  SensorPixels pixels() const;

  RawSettings settings_;
  RawStream stream_;
  /// It is too large for a thread's stack.
  std::unique_ptr<LibRaw> libraw_ = std::make_unique<LibRaw>();
};

}  // namespace kiln::io
