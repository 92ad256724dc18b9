#include "cli/batch_report.hpp"

#include <algorithm>

namespace kiln::cli {
namespace {

/// The OpenCL device if any node ran on it, and otherwise "cpu".
std::string device_used(const Report& report) {
  const auto on_device = std::ranges::find_if(
      report.nodes, [](const Report::Entry& node) { return !node.elided && node.device != "cpu"; });
  return on_device != report.nodes.end() ? on_device->device : "cpu";
}

}  // namespace

BatchReport::BatchReport(const std::filesystem::path& path, std::span<const std::string> inputs) : file_(path) {
  if (!file_.wanted()) return;
  for (const std::string& input : inputs) {
    indices_.emplace(input, files_.size());
    files_.push_back({{"input", input}, {"status", "cancelled"}});
  }
}

void BatchReport::note_done(const std::string& input, const Report& report) {
  note(input, {{"status", "done"}, {"device", device_used(report)}});
  note(input, report_json(report));
}

void BatchReport::note_failed(const std::string& input, std::string_view error) {
  note(input, {{"status", "failed"}, {"error", error}});
}

void BatchReport::note_skipped(const std::string& input) { note(input, {{"status", "skipped"}}); }

void BatchReport::write(double seconds) {
  if (file_.wanted()) file_.write(json_text({{"seconds", seconds}, {"files", std::move(files_)}}));
}

void BatchReport::note(const std::string& input, const Json& fields) {
  if (file_.wanted()) files_[indices_.at(input)].update(fields);
}

}  // namespace kiln::cli
