#pragma once

#include "engine/opencl/codegen.hpp"
#include "engine/opencl/device.hpp"

#include <atomic>
#include <map>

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
  std::uint64_t launches = 0, table_bytes = 0;
};

/// The ClJob that an op gets for one piece of work. It holds the images that are passed to each kernel, and the
/// temporary buffers that the kernels use.
class DeviceJob final : public ClJob {
public:
  DeviceJob(DeviceSession& session, const GeneratedCode& code) : session_(session), code_(code) {}
  /// Waits for whatever still uses the job's buffers.
  ~DeviceJob();
  DeviceJob(const DeviceJob&) = delete;
  DeviceJob& operator=(const DeviceJob&) = delete;

  /// Adds the next input. Its footprint is gathered into one buffer, unless one tile has it all.
  void bind_input(const TiledImage& image, const Region& footprint, const Format& format);
  /// Adds the next output, after all inputs.
  void bind_output(const Tile& tile, const Region& region);
  /// Waits for the kernels, and throws their failure, unless the session runs ahead.
  void finish();

  Region region(std::size_t output) const override { return regions_.at(output); }
  bool suits(const ClLaunch& tuned, std::size_t local_bytes, std::size_t argument_bytes) override;
  ClBuffer table(std::span<const std::byte> constant) override;
  ClBuffer upload(std::span<const std::byte> bytes) override;
  ClBuffer scratch(std::size_t bytes) override;
  void launch(const ClLaunch& launch, std::initializer_list<ClArgument> arguments) override;

private:
  void bind(const Tile& tile, const Region& region);
  ClBuffer keep(std::shared_ptr<void> buffer);
  std::string source_of(const ClLaunch& launch) const;

  DeviceSession& session_;
  const GeneratedCode& code_;
  std::vector<ClArgument> images_;
  std::vector<Region> regions_;
  std::vector<std::shared_ptr<void>> kept_;
  bool finished_ = false;
};

}  // namespace kiln
