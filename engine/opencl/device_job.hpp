#pragma once

#include "engine/opencl/codegen.hpp"
#include "engine/opencl/device.hpp"

#include <atomic>
#include <map>

namespace kiln {

/// What the jobs of one render share on the device. They run one at a time.
struct DeviceSession {
  Device& device;
  /// Whether to use kernels that were tuned for GPUs.
  bool tuned = false;
  /// From `Device::run_ahead`, if jobs are not to wait for their kernels.
  std::shared_ptr<void> running_ahead;
  std::map<std::pair<const std::byte*, std::size_t>, std::shared_ptr<void>> tables;
  std::uint64_t launches = 0, table_bytes = 0;
};

/// Binds images to the kernels of one piece of work.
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
