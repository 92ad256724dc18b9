#include "ops/io/output.hpp"

#include "engine/locations.hpp"
#include "engine/words.hpp"
#include "ops/io/file.hpp"
#include "ops/io/formats.hpp"

#include <fmt/format.h>

#include <charconv>
#include <map>

namespace kiln::io {
namespace {

/// One file on its way to its name. It is closed as soon as it has all its pixels, so that few are open at once.
class OutputFile {
public:
  OutputFile(const FileFormat& format, SaveRequest request) : name_(output_name(request.target)) {
    request.sandbox.check(request.target);
    request.warn = warn_naming(name_, request.warn);
    for (const auto& level : request.levels) missing_pixels_ += level.bounds.pixels();
    naming(name_, [&] {
      const auto extension = named_extension(request.params);
      if (is_standard_stream(request.target.native())) {
        if (extension == ".nhdr") throw Error("a detached header needs a second file; use the format nrrd");
        request.path = piped_.emplace().path();
        request.target = std::filesystem::temp_directory_path() / "output";
      } else {
        request.path = file_.emplace(request.target).path();
      }
      // Some writers take their variant from the name.
      if (!canonical_name(request.target.native()).ends_with(extension)) request.target += extension;
      request.sandbox.check(request.target);
      writer_ = format.create(request);
    });
  }

  void write(std::size_t level, const ConstPixels& band) {
    naming(name_, [&] {
      writer_->write(level, band);
      missing_pixels_ -= band.region.pixels();
      if (missing_pixels_ == 0) writer_->finish();
    });
  }

  void publish() {
    naming(name_, [&] {
      writer_->publish();
      if (file_) file_->publish();
      if (piped_) piped_->copy_to_standard_output();
    });
  }

private:
  std::filesystem::path name_;
  std::optional<PendingFile> file_;
  /// Standard output gets a whole file or nothing, and some formats are not written in order.
  std::optional<UnnamedFile> piped_;
  std::unique_ptr<Writer> writer_;
  std::int64_t missing_pixels_ = 0;
};

/// Sends each band to the file for its level and slice.
class Output final : public Writer {
public:
  Output(const FileFormat& format, SaveRequest request)
      : format_(format),
        request_(std::move(request)),
        pattern_(request_.target),
        per_level_(pattern_.has("level")),
        per_slice_(pattern_.has("z")) {
    // Opened now, so that a missing folder is reported before any work is done.
    file_for(0, request_.levels.front().bounds.z);
  }

  void write(std::size_t level, const ConstPixels& band) override {
    Region part = band.region;
    if (per_slice_) part.depth = 1;
    for (; part.z < band.region.back(); part.z += part.depth) {
      file_for(level, part.z).write(per_level_ ? 0 : level, band.part(part));
    }
  }

  /// Each file has finished with its last band.
  void finish() override {}

  void publish() override {
    for (auto& numbered : files_) numbered.second.publish();
  }

private:
  OutputFile& file_for(std::size_t level, std::int64_t z) {
    const std::pair key{per_level_ ? level : 0, per_slice_ ? z : 0};
    if (const auto open = files_.find(key); open != files_.end()) return open->second;

    SaveRequest request = request_;
    request.target = pattern_.name(static_cast<std::int64_t>(level), z);
    if (per_level_) request.levels = {request_.levels[level]};
    if (per_slice_) {
      for (auto& image : request.levels) {
        image.bounds.z = z;
        image.bounds.depth = 1;
        image.metadata.layered = false;
      }
    }
    return files_.try_emplace(key, format_, std::move(request)).first->second;
  }

  FileFormat format_;
  SaveRequest request_;
  NamePattern pattern_;
  bool per_level_, per_slice_;
  std::map<std::pair<std::size_t, std::int64_t>, OutputFile> files_;
};

}  // namespace

std::string NamePattern::filled(std::string text, std::string_view field, std::int64_t number) {
  const auto opening = fmt::format("{{{}", field);
  for (auto start = text.find(opening); start != std::string::npos; start = text.find(opening, start + 1)) {
    const char* next = text.c_str() + start + opening.size();
    std::uint8_t width = 0;
    if (*next == ':') next = std::from_chars(next + 1, text.c_str() + text.size(), width).ptr;
    if (width > 0 && *next == 'd') ++next;
    if (*next == '}') text.replace(start, next + 1 - (text.c_str() + start), fmt::format("{:0{}}", number, int{width}));
  }
  return text;
}

std::filesystem::path output_name(const std::filesystem::path& target) {
  return is_standard_stream(target.native()) ? "standard output" : target;
}

std::unique_ptr<Writer> open_output(const FileFormat& format, SaveRequest request) {
  return std::make_unique<Output>(format, std::move(request));
}

}  // namespace kiln::io
