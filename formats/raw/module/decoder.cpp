#include "formats/raw/module/decoder.hpp"

#include <fmt/format.h>
#include <kiln/engine/cancellation.hpp>
#include <kiln/engine/error.hpp>
#include <kiln/engine/parallel.hpp>

#include <new>
#include <utility>

// These come from the OpenMP library that LibRaw uses, and are null if it was built without one.
extern "C" {
[[gnu::weak]] int omp_get_max_threads() noexcept;
[[gnu::weak]] void omp_set_num_threads(int threads) noexcept;
}

namespace kiln::io {
namespace {

/// While it lives, LibRaw uses this many threads for the calls that this thread makes.
class OpenMpThreads {
public:
  explicit OpenMpThreads(int threads) {
    if (omp_set_num_threads == nullptr) return;
    before_ = omp_get_max_threads();
    omp_set_num_threads(threads);
  }
  ~OpenMpThreads() {
    if (before_ > 0) omp_set_num_threads(before_);
  }
  OpenMpThreads(const OpenMpThreads&) = delete;
  OpenMpThreads& operator=(const OpenMpThreads&) = delete;

private:
  int before_ = 0;
};

Error unreadable() {
  return Error{fmt::format("the raw file is damaged, or its camera or compression is one that LibRaw {} does not know",
                           LibRaw::version())};
}

void check(int status) {
  if (status == LIBRAW_SUCCESS) return;
  if (status == LIBRAW_CANCELLED_BY_CALLBACK) throw Cancelled{};
  if (status == LIBRAW_UNSUFFICIENT_MEMORY) throw std::bad_alloc{};
  if (status == LIBRAW_TOO_BIG) throw Error("the raw file is larger than LibRaw can hold");
  throw unreadable();
}

int is_cancelled(void* /*context*/, LibRaw_progress /*stage*/, int /*step*/, int /*steps*/) try {
  throw_if_cancelled();
  return 0;
} catch (const Cancelled&) {
  return 1;
}

}  // namespace

RawDecoder::RawDecoder(std::shared_ptr<ByteSource> file, const RawSettings& settings)
    : settings_(settings), stream_(std::move(file)) {
  libraw_->set_progress_handler(is_cancelled, nullptr);
  libraw_->set_dataerror_handler(nullptr, nullptr);
  libraw_output_params_t& params = libraw_->imgdata.params;
#if LIBRAW_COMPILE_CHECK_VERSION_NOTLESS(0, 21)
  libraw_->imgdata.rawparams.shot_select = settings.shot;
#else
  libraw_->set_memerror_handler(nullptr, nullptr);
  params.shot_select = settings.shot;
#endif
  params.user_qual = demosaic_numbers.at(static_cast<std::size_t>(settings.demosaic));
  params.use_camera_wb = static_cast<int>(settings.white_balance == WhiteBalance::camera);
  params.use_auto_wb = static_cast<int>(settings.white_balance == WhiteBalance::automatic);
  params.half_size = static_cast<int>(settings.half_size);
  // The colours stay the sensor's, because LibRaw would clip those that lie outside the space that it converts to.
  params.output_color = 0;
  check(libraw_->open_datastream(&stream_));

  // Even a flat picture in lossy JPEG takes more room than this.
  constexpr INT64 most_pixels_per_byte = 512;
  const libraw_image_sizes_t& sizes = data().sizes;
  if (INT64{sizes.raw_width} * sizes.raw_height > most_pixels_per_byte * stream_.size()) {
    throw Error(fmt::format("the raw file is truncated or damaged: it is too short for {}x{} pixels", sizes.raw_width,
                            sizes.raw_height));
  }
}

Region RawDecoder::measure() {
  check(libraw_->adjust_sizes_info_only());
  // These are the sides of the upright picture.
  constexpr int transposed = 4;
  Region size{.width = data().sizes.iwidth, .height = data().sizes.iheight};
  if ((data().sizes.flip & transposed) != 0) std::swap(size.width, size.height);
  return size;
}

SensorPixels RawDecoder::unpack() {
  decode_sensor_data();
  const OpenMpThreads threads{1};
  check(libraw_->raw2image());
  return pixels();
}

SensorPixels RawDecoder::develop() {
  decode_sensor_data();
  const OpenMpThreads threads{develops_alike_on_threads() ? thread_count() : 1};
  check(libraw_->dcraw_process());
  return pixels();
}

void RawDecoder::decode_sensor_data() {
  const OpenMpThreads threads{thread_count()};
  // It does no harm that a header pointed past the end, as those in makers' notes often do.
  stream_.take_overrun();
  const int status = libraw_->unpack();
  if (stream_.take_overrun()) throw Error("the raw file is truncated: it lacks a part of its picture");
  check(status);
  if (libraw_->error_count() > 0) throw unreadable();
}

// With DHT, and on Fujifilm's X-Trans and diagonal sensors, one thread changes pixels that another is using.
bool RawDecoder::develops_alike_on_threads() const {
  constexpr unsigned x_trans = 9;
  return data().idata.filters != x_trans && libraw_->is_fuji_rotated() == 0 && settings_.demosaic != Demosaic::dht;
}

SensorPixels RawDecoder::pixels() const { return {data().image, data().sizes.width, data().sizes.height}; }

}  // namespace kiln::io
