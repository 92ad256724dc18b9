#include "cli/table_outputs.hpp"

#include <fmt/format.h>
#include <kiln/engine/file_format.hpp>
#include <kiln/support/locations.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>

namespace kiln::cli {
namespace {

bool is_table_without_path(const Node& node) { return saves_table(node) && paths_of(node).empty(); }

bool output_is_table(const Job& job, const Call& call) {
  if (!call.format.empty()) return is_table_format(call.format);
  if (is_standard_stream(call.output.native())) return is_table_without_path(job.result);
  return is_table_format(call.output.extension().native());
}

}  // namespace

bool saves_table(const Node& node) { return node.op() == "measure"; }

bool is_table_format(std::string_view extension) {
  const std::string name = (extension.starts_with('.') ? "" : ".") + canonical_name(extension);
  const auto has_it = [&](const FileFormat& format) {
    return format.create != nullptr && std::ranges::count(words_of(format.extensions), name) > 0;
  };
  return (name == ".csv" || name == ".json") && std::ranges::none_of(all_file_formats(), has_it);
}

std::optional<Node> table_for_output(const Job& job, const Call& call) {
  if (call.output.empty() || !output_is_table(job, call)) return std::nullopt;
  const std::vector<Node> saves = job.graph.save_nodes();
  auto last = std::find_if(saves.rbegin(), saves.rend(), is_table_without_path);
  if (last == saves.rend()) last = std::find_if(saves.rbegin(), saves.rend(), saves_table);
  if (last != saves.rend()) return *last;
  throw UsageError(fmt::format("-o {} asks for a table, but nothing makes one; end the chain with `label measure`",
                               call.output.string()));
}

void settle_tables(const Job& job, const Call& call) {
  const std::vector<Node> saves = job.graph.save_nodes();
  if (std::ranges::all_of(saves, saves_table)) {
    if (call.region != Region::everywhere())
      throw UsageError("--roi: a table covers all of its image; to measure a part, put `crop` in the chain");
    if (call.scale) throw UsageError("--scale: it does not apply to a table, and no image is saved");
  }
  for (const Node& save : call.output.empty() ? saves : with_all_inputs({job.result})) {
    if (is_table_without_path(save)) save.set({"path", "-"});
  }
}

}  // namespace kiln::cli
