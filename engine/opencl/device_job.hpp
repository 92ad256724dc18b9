#pragma once

#include "engine/opencl/codegen.hpp"
#include "engine/opencl/device.hpp"

#include <functional>
#include <map>
#include <set>

namespace kiln {

/// The device, the uploaded tables and the counts that all the DeviceJobs of one render share. The jobs run one at a
/// time, so it needs no lock.
struct DeviceSession {
  Device& device;
  /// Whether to use kernels that were tuned for GPUs.
  bool tuned = false;
  /// The result of `Device::run_ahead` if jobs do not wait for their kernels; otherwise null.
  std::shared_ptr<void> running_ahead;
  /// The constant tables that are on the device already, by their address and size on the host.
  std::map<std::pair<const std::byte*, std::size_t>, std::shared_ptr<void>> tables;
  std::uint64_t launches = 0, table_bytes = 0, downloaded_bytes = 0;
  /// Whether the device is a stand-in, which has no data to give to an op.
  bool is_rehearsal = false;
  /// The summaries that jobs have read. They last as long as `tables`, so that an op can make a table of one.
  std::set<std::shared_ptr<void>> summaries{};
};

/// Ends an op's `cl_process()` where it asks a stand-in for data. It is no std::exception, so that the op lets it pass.
struct RehearsalEnded {};

/// A region as the type Box of kernels/images.cl.
std::array<std::int32_t, 6> box_of(const Region& region);

/// One buffer that holds a footprint of an image, which must not be empty. Unless one of the image's tiles has it all,
/// the copies that fill it are queued.
Tile gather_on_device(Device& device, const TiledImage& image, const Region& footprint, const Format& format);

/// The ClJob that an op gets for each piece of one tile. It holds the images that are passed to each kernel, and the
/// temporary buffers that the kernels use.
class DeviceJob final : public ClJob {
public:
  DeviceJob(DeviceSession& session, const GeneratedCode& code) : session_(session), code_(code) {}
  /// Waits for whatever still uses the job's buffers.
  ~DeviceJob();
  DeviceJob(const DeviceJob&) = delete;
  DeviceJob& operator=(const DeviceJob&) = delete;

  /// Adds the next input, for all pieces. Its footprint is gathered into one buffer.
  void bind_input(const TiledImage& image, const Region& footprint, const Format& format);
  /// Overwrites the constants of the code's program, from the index `first` on, with all the floats of an image.
  void bind_constants(const TiledImage& image, const Format& format, std::size_t first);
  /// Adds the next output, for the current piece.
  void bind_output(const Tile& tile, const Region& region);
  /// Gives the current piece its region, for a job without outputs: see `KernelImages::has_job_region`.
  void bind_region(const Region& region);
  /// Sets the summaries, for all pieces.
  void bind_summaries(std::span<const TiledImage> summaries) { summaries_ = summaries; }

  /// Calls `launch_kernels` for each piece, once the inputs are bound. It then waits for those kernels, and throws
  /// their failure, unless the session runs ahead.
  void for_each_piece(const Grid& pieces, const std::function<void(const Region& piece)>& launch_kernels);

  Region region(std::size_t output) const override { return regions_.at(output); }
  bool suits(const ClLaunch& tuned, std::size_t local_bytes, std::size_t argument_bytes) override;
  ClBuffer table(std::span<const std::byte> constant) override;
  ClBuffer upload(std::span<const std::byte> bytes) override;
  ClBuffer scratch(std::size_t bytes) override;
  void launch(const ClLaunch& launch, std::initializer_list<ClArgument> arguments) override;
  const std::any& summary(std::size_t index) const override;
  void download(ClBuffer buffer, std::span<std::byte> bytes, std::size_t offset) override;

private:
  void wait();
  void bind(const Tile& tile, const Region& region);
  ClBuffer keep(std::shared_ptr<void> buffer);
  std::string source_of(const ClLaunch& launch) const;

  DeviceSession& session_;
  const GeneratedCode& code_;
  std::vector<ClArgument> images_;
  std::vector<Region> regions_;
  std::span<const TiledImage> summaries_;
  std::vector<std::shared_ptr<void>> kept_;
  bool finished_ = false;
};

}  // namespace kiln
