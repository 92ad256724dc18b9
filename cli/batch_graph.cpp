#include "cli/batch_graph.hpp"

#include "cli/batch_files.hpp"
#include "cli/table_outputs.hpp"

#include <fmt/format.h>
#include <kiln/graph/files.hpp>
#include <kiln/support/locations.hpp>
#include <kiln/support/name_pattern.hpp>

#include <algorithm>
#include <set>

namespace kiln::cli {
namespace {

/// A file that is called `-` or `data:1.png` stays a file.
std::filesystem::path as_file_name(const std::filesystem::path& file) {
  return is_file_name(file.native()) ? file : "." / file;
}

/// Reads the job as a single run would for this image, beside which a chain's files are looked for.
Job read_job_for(const std::filesystem::path& image, Call call, Picture picture) {
  if (call.operands.empty() && call.xml.empty()) call.operands.push_back(image.parent_path() / "input");
  call.image = image;
  Job job = read_job(call, picture);
  add_outputs(job, call);
  return job;
}

/// The job for any file of a folder, with a generated picture in the file's place.
Job job_over_stand_in(const Call& call, const std::filesystem::path& folder) {
  return read_job_for(folder / "input", call, Picture::stand_in);
}

}  // namespace

std::vector<std::string> output_patterns(const Call& call) {
  const Job job = job_over_stand_in(call, {});
  check_fields(call.output.native());
  std::vector<std::string> patterns;
  for (const PathParam& output : outputs_of(job)) {
    const std::string& pattern = patterns.emplace_back(output.value);
    if (!is_file_name(pattern)) {
      throw UsageError(fmt::format("a batch writes files; name them as in {}",
                                   saves_table(output.node) ? "measure path='{name}.csv'" : "-o 'out/{name}.png'"));
    }
    if (call.skip_existing && NamePattern{pattern}.is_numbered()) {
      throw UsageError("--skip-existing cannot tell whether all the files of " + pattern + " are there");
    }
  }
  return patterns;
}

std::vector<std::filesystem::path> shared_inputs(const Call& call, std::span<const std::string> inputs) {
  std::set<std::filesystem::path> folders;
  const bool looks_beside_inputs = call.operands.empty() && call.xml.empty();
  for (const std::string& input : inputs) folders.insert(looks_beside_inputs ? as_file_name(input).parent_path() : "");

  const Sandbox sandbox = sandbox_of(call);
  std::set<std::string> opened;
  std::vector<std::filesystem::path> files;
  for (const auto& folder : folders) {
    for (const Node& node : with_all_inputs(job_over_stand_in(call, folder).graph.save_nodes())) {
      std::string key;
      for (const PathParam& path : paths_of(node)) key += fmt::format("{}{}{}", node.op(), '\0', path.value);
      // A node without a path of its own may still name files, in a chain.
      if (!key.empty() && !opened.insert(key).second) continue;
      std::ranges::move(files_loaded_by(node, sandbox), std::back_inserter(files));
    }
  }
  return files;
}

Job job_for_file(const Call& call, const std::filesystem::path& input) {
  Job job = read_job_for(as_file_name(input), call, Picture::from_file);
  for (const auto& [save, name, pattern] : outputs_of(job)) save.set({name, as_file_name(output_for(pattern, input))});
  return job;
}

void make_output_folders(const Job& job, const Call& call) {
  for (const PathParam& output : outputs_of(job)) {
    const NamePattern pattern{output.value};
    sandbox_of(call).check(pattern.name(0, 0));
    // libstdc++ 12 crashes on a name that ends in "/." or "/.." if another thread makes the folder meanwhile.
    std::filesystem::path folder = std::filesystem::path{pattern.prefix()}.parent_path();
    while (folder.filename() == "." || folder.filename() == "..") folder = folder.parent_path();
    std::error_code left_for_save_to_report;
    create_directories(folder, left_for_save_to_report);
  }
}

}  // namespace kiln::cli
