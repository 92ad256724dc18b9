#pragma once

#include "cli/report_json.hpp"
#include "cli/side_file.hpp"

#include <span>
#include <unordered_map>

namespace kiln::cli {

/// The file of a batch's `--report`, which says what became of each input. Only one thread may use it at a time.
class BatchReport {
public:
  /// An empty path stands for no report. Throws Error when the file cannot be written.
  BatchReport(const std::filesystem::path& path, std::span<const std::string> inputs);

  void note_done(const std::string& input, const Report& report);
  void note_failed(const std::string& input, std::string_view error);
  void note_skipped(const std::string& input);

  /// An input of which nothing was noted counts as cancelled.
  void write(double seconds);

private:
  void note(const std::string& input, const Json& fields);

  SideFile file_;
  /// One object for each input, in their order, and the index of each input's object.
  Json files_ = Json::array();
  std::unordered_map<std::string, std::size_t> indices_;
};

}  // namespace kiln::cli
