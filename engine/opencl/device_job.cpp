#include "engine/opencl/device_job.hpp"

#include "engine/tiles/edges.hpp"
#include "engine/tiles/summary_tile.hpp"
#include "kernels/set_constants.hpp"

#include <fmt/format.h>
#include <kiln/engine/cancellation.hpp>

#include <algorithm>

namespace kiln {
namespace {

/// The format of a buffer that holds no image.
const Format one_byte{.colours = 1, .type = SampleType::u8};

}  // namespace

std::array<std::int32_t, 6> box_of(const Region& region) {
  const std::array fields{region.x, region.y, region.z, region.width, region.height, region.depth};
  std::array<std::int32_t, 6> box{};
  std::ranges::copy(fields, box.begin());
  return box;
}

Tile gather_on_device(Device& device, const TiledImage& image, const Region& footprint, const Format& format) {
  if (const Tile* tile = image.tile_around(footprint)) return *tile;
  Tile gathered = device.allocate(footprint, format);
  for (const FootprintPart& whole : footprint_parts(footprint, image.bounds)) {
    image.for_each_part(whole.source, [&](const Tile& tile, const Region& part) {
      Region place = part;
      place.x += whole.place.x - whole.source.x;
      place.y += whole.place.y - whole.source.y;
      place.z += whole.place.z - whole.source.z;
      device.copy(tile, part, gathered, place);
    });
  }
  return gathered;
}

DeviceJob::~DeviceJob() {
  try {
    if (!finished_) wait();
  } catch (...) {
    return;  // An earlier exception is unwinding the stack, and that is the one to report.
  }
}

void DeviceJob::bind_input(const TiledImage& image, const Region& footprint, const Format& format) {
  if (footprint.empty()) {
    // A kernel loads the nearest pixel before it checks whether that is inside the image, so it needs one pixel to
    // read.
    static constexpr std::array<float, 4> zeros{};
    images_.insert(images_.end(), {table(std::as_bytes(std::span{zeros})), box_of({}), box_of(image.bounds)});
    return;
  }
  const Tile gathered = gather_on_device(session_.device, image, footprint, format);
  keep(gathered.memory);
  bind(gathered, image.bounds);
}

void DeviceJob::bind_constants(const TiledImage& image, const Format& format, std::size_t first) {
  const Tile gathered = gather_on_device(session_.device, image, image.bounds, format);
  const std::int64_t count = image.bounds.pixels() * format.channels();
  const std::array<ClArgument, 4> arguments{table(std::as_bytes(std::span{code_.constants})),
                                            static_cast<std::int32_t>(code_.first_program_constant + first),
                                            keep(gathered.memory), static_cast<std::int32_t>(count)};
  session_.device.launch(std::string{kernels::set_constants}, {.kernel = "set_constants", .items = {count, 1, 1}},
                         {arguments});
  ++session_.launches;
}

void DeviceJob::bind_output(const Tile& tile, const Region& region) {
  bind(tile, region);
  regions_.push_back(region);
}

void DeviceJob::bind_region(const Region& region) {
  images_.emplace_back(box_of(region));
  regions_.push_back(region);
}

void DeviceJob::bind(const Tile& tile, const Region& region) {
  images_.emplace_back(ClBuffer{tile.memory.get()});
  images_.emplace_back(box_of(tile.pixels.region));
  images_.emplace_back(box_of(region));
}

void DeviceJob::for_each_piece(const Grid& pieces, const std::function<void(const Region& piece)>& launch_kernels) {
  const std::ptrdiff_t input_arguments = std::ssize(images_);
  const std::size_t input_buffers = kept_.size();
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    throw_if_cancelled();
    launch_kernels(pieces.tile(i));
    wait();
    images_.erase(images_.begin() + input_arguments, images_.end());
    kept_.resize(input_buffers);
    regions_.clear();
  }
  finished_ = true;
}

void DeviceJob::wait() {
  if (!session_.running_ahead) session_.device.finish();
}

bool DeviceJob::suits(const ClLaunch& tuned, std::size_t local_bytes, std::size_t argument_bytes) {
  for (const ClArgument& image : images_) argument_bytes += image.bytes().size();
  return session_.tuned && local_bytes <= session_.device.info().local_memory &&
         argument_bytes + sizeof(ClBuffer) <= session_.device.most_argument_bytes() &&
         session_.device.can_run(source_of(tuned), tuned);
}

ClBuffer DeviceJob::table(std::span<const std::byte> constant) {
  std::shared_ptr<void>& buffer = session_.tables[{constant.data(), constant.size()}];
  if (!buffer) {
    buffer = session_.device.upload_bytes(constant, true);
    session_.table_bytes += constant.size();
  }
  return {buffer.get()};
}

ClBuffer DeviceJob::upload(std::span<const std::byte> bytes) {
  session_.table_bytes += bytes.size();
  return keep(session_.device.upload_bytes(bytes, false));
}

ClBuffer DeviceJob::scratch(std::size_t bytes) {
  return keep(session_.device.allocate({.width = static_cast<std::int64_t>(bytes), .height = 1}, one_byte).memory);
}

void DeviceJob::launch(const ClLaunch& launch, std::initializer_list<ClArgument> arguments) {
  if (std::ranges::min(launch.items) <= 0) return;
  const ClArgument constants = table(std::as_bytes(std::span{code_.constants}));
  session_.device.launch(source_of(launch), launch, {images_, {&constants, 1}, arguments});
  ++session_.launches;
  // On a CPU driver, the launches of one job can take seconds in all. Waiting for each costs little there, and lets a
  // cancelled render stop between them.
  if (session_.device.info().kind == "cpu" && !session_.running_ahead) session_.device.finish();
  throw_if_cancelled();
}

const std::any& DeviceJob::summary(std::size_t index) const {
  if (session_.is_rehearsal) throw RehearsalEnded{};
  for (const TiledImage& summary : summaries_) session_.summaries.insert(summary.tile(0).memory);
  return summary_among(summaries_, index);
}

void DeviceJob::download(ClBuffer buffer, std::span<std::byte> bytes, std::size_t offset) {
  if (session_.is_rehearsal) throw RehearsalEnded{};
  session_.device.finish();
  throw_if_cancelled();
  if (bytes.empty()) return;
  const Region part{.x = static_cast<std::int64_t>(offset), .width = std::ssize(bytes), .height = 1};
  const Tile from{Pixels::packed(nullptr, {.width = part.right(), .height = 1}, one_byte),
                  {std::shared_ptr<void>{}, buffer.handle}};
  session_.device.download(from, Pixels::packed(bytes.data(), part, one_byte));
  session_.downloaded_bytes += bytes.size();
}

ClBuffer DeviceJob::keep(std::shared_ptr<void> buffer) { return {kept_.emplace_back(std::move(buffer)).get()}; }

std::string DeviceJob::source_of(const ClLaunch& launch) const {
  std::string defines;
  for (const ClDefine& define : launch.defines) defines += fmt::format("#define {} {}\n", define.name, define.value);
  defines += "#line 1\n";
  std::string source;
  source.reserve(code_.text.size() + defines.size() + launch.source.size());
  source.append(code_.text).append(defines).append(launch.source);
  return source;
}

}  // namespace kiln
