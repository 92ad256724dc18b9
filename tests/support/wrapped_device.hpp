#pragma once

#include "engine/opencl/device.hpp"

namespace kiln::test {

/// Passes every call on to another device. A test derives from it to watch or change some of them.
class WrappedDevice : public Device {
public:
  explicit WrappedDevice(std::unique_ptr<Device> real) : real_(std::move(real)) {}

  const DeviceInfo& info() const override { return real_->info(); }
  _cl_command_queue* queue() const override { return real_->queue(); }
  Pool& pool() override { return real_->pool(); }
  Tile allocate(const Region& region, const Format& format) override { return real_->allocate(region, format); }
  std::uint64_t allocated_bytes() const override { return real_->allocated_bytes(); }
  void require_usable(const Tile& tile, bool written) const override { real_->require_usable(tile, written); }
  std::shared_ptr<void> allocate_pinned(std::size_t bytes) override { return real_->allocate_pinned(bytes); }
  void build(const std::string& source) override { real_->build(source); }
  void upload(const ConstPixels& from, const Tile& to) override { real_->upload(from, to); }
  void download(const Tile& from, const Pixels& to) override { real_->download(from, to); }
  std::size_t most_argument_bytes() const override { return real_->most_argument_bytes(); }
  bool can_run(const std::string& source, const ClLaunch& launch) override { return real_->can_run(source, launch); }
  void finish() override { real_->finish(); }
  std::shared_ptr<void> run_ahead() override { return real_->run_ahead(); }

  std::shared_ptr<void> upload_bytes(std::span<const std::byte> bytes, bool kept_until_finish) override {
    return real_->upload_bytes(bytes, kept_until_finish);
  }

  void launch(const std::string& source, const ClLaunch& launch,
              std::initializer_list<std::span<const ClArgument>> arguments) override {
    real_->launch(source, launch, arguments);
  }

  void copy(const Tile& from, const Region& source, const Tile& to, const Region& place) override {
    real_->copy(from, source, to, place);
  }

private:
  std::unique_ptr<Device> real_;
};

}  // namespace kiln::test
