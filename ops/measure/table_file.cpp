#include "ops/measure/table_file.hpp"

#include "ops/io/output.hpp"
#include "ops/measure/table_text.hpp"

#include <unistd.h>
#include <kiln/support/file_errors.hpp>
#include <kiln/support/file_identity.hpp>
#include <kiln/support/locations.hpp>
#include <kiln/support/pending_file.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>

namespace kiln::measure {
namespace {

class NoTableFile final : public TableWriter {
public:
  void write(const ValueTable& /*table*/) override {}
};

/// A table on its way to its name. As with an image, a file or standard output gets all of it or nothing.
class TableFile final : public TableWriter {
public:
  TableFile(const std::filesystem::path& target, TableFormat format) : name_(io::output_name(target)), format_(format) {
    naming(name_, [&] {
      sink_ = is_standard_stream(target.native()) ? scratch_file() : file_sink(file_.emplace(target).path());
    });
  }

  void write(const ValueTable& table) override {
    naming(name_, [&] {
      write_table(table, format_, *sink_);
      if (!file_) return;
      sink_->close();
      file_->seal();
    });
  }

  void publish() override {
    naming(name_, [&] {
      if (!file_) return copy_to_pipe(*sink_, STDOUT_FILENO);
      std::error_code missing;
      const bool replaces = exists(name_, missing);
      file_->publish();
      if (replaces) sync_folder(file_->folder());
    });
  }

private:
  std::filesystem::path name_;
  TableFormat format_;
  /// Empty for standard output.
  std::optional<PendingFile> file_;
  std::shared_ptr<ByteSink> sink_;
};

std::filesystem::path table_target(const std::string& location) {
  if (is_standard_stream(location)) return location;
  const auto file = local_file(location);
  if (!file) throw Error(in_quotes(location) + " is not a file on this machine, and cannot be written");
  const NamePattern pattern{*file};
  if (pattern.is_numbered()) throw Error(location + ": a table is one file, so its name can have no {z} or {level}");
  return pattern.name(0, 0);
}

TableFormat table_format(const Params& params, const std::filesystem::path& target) {
  if (params.has("format")) return params.choice<TableFormat>("format");
  const std::string name = canonical_name(target.native());
  if (name.ends_with(".json")) return TableFormat::json;
  if (name.ends_with(".csv") || is_standard_stream(target.native())) return TableFormat::csv;
  throw Error(target.string() + ": a table is written as .csv or .json; for any other name, set `format`");
}

void refuse_replacing_input(const std::filesystem::path& target, const std::vector<InputFile>& inputs) {
  if (is_standard_stream(target.native())) return;
  const std::string identity = file_identity(target);
  if (std::ranges::none_of(inputs, [&](const InputFile& input) { return file_identity(input.path) == identity; }))
    return;
  throw Error(target.string() + ": it is an input, and the table would replace it; choose another name");
}

}  // namespace

OpenTableWriter table_writer_for(const Expansion& node) {
  const Params& params = node.params();
  if (!params.has("path") || params.text("path").empty()) return [] { return std::make_unique<NoTableFile>(); };
  const std::filesystem::path target = table_target(params.text("path"));
  return [target, format = table_format(params, target), sandbox = node.sandbox(), inputs = node.input_files()] {
    sandbox.check(target);
    refuse_replacing_input(target, *inputs);
    return std::make_unique<TableFile>(target, format);
  };
}

}  // namespace kiln::measure
