#include "ops/io/output.hpp"

#include "ops/io/format_choice.hpp"

#include <unistd.h>
#include <kiln/support/file_errors.hpp>
#include <kiln/support/locations.hpp>
#include <kiln/support/pending_file.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <set>

namespace kiln::io {
namespace {

/// One file on its way to its name. It is closed as soon as it has all its pixels, so that few are open at once.
class OutputFile {
public:
  OutputFile(const FileFormat& format, SaveRequest request) : name_(output_name(request.target)) {
    request.sandbox.check(request.target);
    request.warn = warn_naming(name_, request.warn);
    for (const auto& level : request.encoded.empty() ? request.levels : request.encoded)
      missing_pixels_ += level.bounds.pixels();
    naming(name_, [&] {
      const auto extension = named_extension(request.params);
      if (is_standard_stream(request.target.native())) {
        if (extension == ".nhdr") throw Error("a detached header needs a second file; use the format nrrd");
        sink_ = scratch_file();
        request.target = std::filesystem::temp_directory_path() / "output";
      } else {
        sink_ = file_sink(file_.emplace(request.target).path());
      }
      request.sink = sink_;
      request.path = sink_->path();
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
      unsent_bytes_ += band.region.pixels() * band.format.pixel_bytes();
      if (missing_pixels_ == 0) writer_->finish();
      if (missing_pixels_ == 0 && file_) sink_->close();
      if (file_ && (missing_pixels_ == 0 || unsent_bytes_ >= write_back_bytes)) {
        file_->start_write_back();
        unsent_bytes_ = 0;
      }
    });
  }

  void seal() {
    if (file_) naming(name_, [&] { file_->seal(); });
  }

  /// If it replaces a file, it adds that file's folder to `folders`.
  void publish(std::set<std::filesystem::path>& folders) {
    std::error_code missing;
    if (file_ && exists(name_, missing)) folders.insert(file_->folder());
    naming(name_, [&] {
      writer_->publish();
      file_ ? file_->publish() : copy_to_pipe(*sink_, STDOUT_FILENO);
    });
  }

private:
  /// The disk is set to work after each so many bytes of pixels, so that it writes while the rest are computed.
  static constexpr std::int64_t write_back_bytes = 16 << 20;

  std::filesystem::path name_;
  /// Empty for standard output. Its sink is a scratch file, since it gets a whole file or nothing, and some formats are
  /// not written in order.
  std::optional<PendingFile> file_;
  std::shared_ptr<ByteSink> sink_;
  std::unique_ptr<Writer> writer_;
  std::int64_t missing_pixels_ = 0, unsent_bytes_ = 0;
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

  /// Each file has finished with its last band, and is on its way to the disk. Several threads wait for that, since
  /// the system serves all who wait at one time with one flush.
  void finish() override {
    constexpr std::size_t most_threads = 16;
    std::vector<OutputFile*> files;
    files.reserve(files_.size());
    for (auto& numbered : files_) files.push_back(&numbered.second);
    std::atomic<std::size_t> next = 0;
    const auto seal_the_rest = [&] {
      for (std::size_t i = next++; i < files.size(); i = next++) files[i]->seal();
    };
    std::vector<std::future<void>> others;
    while (others.size() + 1 < std::min(files.size(), most_threads)) others.push_back(std::async(seal_the_rest));
    seal_the_rest();
    for (auto& other : others) other.get();
  }

  void publish() override {
    std::set<std::filesystem::path> folders;
    for (auto& numbered : files_) numbered.second.publish(folders);
    for (const auto& folder : folders) sync_folder(folder);
  }

private:
  OutputFile& file_for(std::size_t level, std::int64_t z) {
    const std::pair key{per_level_ ? level : 0, per_slice_ ? z : 0};
    if (const auto open = files_.find(key); open != files_.end()) return open->second;

    SaveRequest request = request_;
    request.target = pattern_.name(static_cast<std::int64_t>(level), z);
    request.levels = part_in_file(request_.levels, level, z);
    request.encoded = part_in_file(request_.encoded, level, z);
    return files_.try_emplace(key, format_, std::move(request)).first->second;
  }

  /// What the file for a level and a slice holds of some levels.
  std::vector<ImageInfo> part_in_file(std::vector<ImageInfo> levels, std::size_t level, std::int64_t z) const {
    if (per_level_ && !levels.empty()) levels = {levels[level]};
    if (!per_slice_) return levels;
    for (ImageInfo& image : levels) {
      image.bounds.z = z;
      image.bounds.depth = 1;
      image.metadata.layered = false;
    }
    return levels;
  }

  FileFormat format_;
  SaveRequest request_;
  NamePattern pattern_;
  bool per_level_, per_slice_;
  std::map<std::pair<std::size_t, std::int64_t>, OutputFile> files_;
};

}  // namespace

std::filesystem::path output_name(const std::filesystem::path& target) {
  return is_standard_stream(target.native()) ? "standard output" : target;
}

std::unique_ptr<Writer> open_output(const FileFormat& format, SaveRequest request) {
  return std::make_unique<Output>(format, std::move(request));
}

}  // namespace kiln::io
