#pragma once

#include <kiln/engine/stream.hpp>

#include <memory>

namespace kiln::io {

/// The base of readers that give the samples of another reader a different description.
class ReaderFilter : public Reader {
public:
  explicit ReaderFilter(std::unique_ptr<Reader> stored) : info_(stored->info()), stored_(std::move(stored)) {}

  const ImageInfo& info() const override { return info_; }
  FileContents contents() const override { return stored_->contents(); }
  bool seekable() const override { return stored_->seekable(); }
  std::vector<std::filesystem::path> other_files() const override { return stored_->other_files(); }
  std::optional<std::array<std::int64_t, 3>> tile_size() const override { return stored_->tile_size(); }

  void read(const Pixels& band) override {
    Pixels as_stored = band;
    as_stored.format = stored_format();
    stored_->read(as_stored);
  }

protected:
  const Format& stored_format() const { return stored_->info().format; }

  ImageInfo info_;

private:
  std::unique_ptr<Reader> stored_;
};

}  // namespace kiln::io
