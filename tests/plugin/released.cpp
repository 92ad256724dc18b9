// A file format that uses only what release 0.1 had: it opens its files by name, and declares no parameters.

#include <kiln/plugin.hpp>

#include <algorithm>
#include <fstream>

namespace {

using namespace kiln;

// The format is "OLD!", the width and height in a byte each, and then a byte for each grey pixel.
// The writer ends it with the quality and the compression, to show that it was given them.

std::streamsize size_of_band(const ConstPixels& band) { return band.region.pixels(); }

class ReleasedReader final : public Reader {
public:
  explicit ReleasedReader(const LoadRequest& request) : file_(request.path, std::ios::binary) {
    file_.ignore(4);
    info_ = {{.width = file_.get(), .height = file_.get()}, Format::grey8()};
  }

  const ImageInfo& info() const override { return info_; }

  void read(const Pixels& band) override {
    if (!file_.read(reinterpret_cast<char*>(band.data), size_of_band(band))) throw Error("the file is cut short");
  }

private:
  std::ifstream file_;
  ImageInfo info_;
};

class ReleasedWriter final : public Writer {
public:
  explicit ReleasedWriter(const SaveRequest& request) : file_(request.path, std::ios::binary), save_(request.params) {
    const Region& bounds = request.levels.front().bounds;
    if (std::max(bounds.width, bounds.height) > 255) throw Error("a side can have 255 pixels at most");
    file_ << "OLD!" << static_cast<char>(bounds.width) << static_cast<char>(bounds.height);
  }

  void write(std::size_t /*level*/, const ConstPixels& band) override {
    file_.write(reinterpret_cast<const char*>(band.data), size_of_band(band));
  }

  void finish() override {
    file_ << ' ' << save_.integer("quality") << ' ' << save_.text("compression");
    if (!file_.flush()) throw Error("cannot write the file");
  }

private:
  std::ofstream file_;
  Params save_;
};

bool starts_with_old(std::span<const std::byte> start) {
  return std::string_view{reinterpret_cast<const char*>(start.data()), start.size()}.starts_with("OLD!");
}

const RegisterFileFormat released{{
    .name = "Released",
    .extensions = ".old",
    .recognises = starts_with_old,
    .open = [](const LoadRequest& file) -> std::unique_ptr<Reader> { return std::make_unique<ReleasedReader>(file); },
    .stored_format = [](const Format& /*wanted*/, const Params& /*save*/) { return Format::grey8(); },
    .create = [](const SaveRequest& file) -> std::unique_ptr<Writer> { return std::make_unique<ReleasedWriter>(file); },
}};

}  // namespace
