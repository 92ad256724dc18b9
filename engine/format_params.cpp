#include "engine/format_params.hpp"

#include "engine/declaration.hpp"

#include <fmt/format.h>
#include <kiln/engine/op.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>

namespace kiln {
namespace {

std::span<const Param> declared_by(const FileFormat& format, FileOp op) {
  return op == FileOp::load ? format.load_params : format.save_params.value_or(std::span<const Param>{});
}

template <class Declarations>
auto find_declaration(Declarations& params, std::string_view name) {
  return std::ranges::find(params, canonical_name(name), [](const Param& each) { return canonical_name(each.name); });
}

bool has_declaration(std::span<const Param> params, std::string_view name) {
  return find_declaration(params, name) != params.end();
}

}  // namespace

MergedParams::MergedParams(FileOp op, std::span<const Param> own, const std::vector<FileFormat>& formats)
    : params_(own.begin(), own.end()) {
  for (const FileFormat& format : formats) {
    try {
      check_declaration({.params = declared_by(format, op)});
      for (const Param& param : declared_by(format, op)) add(param);
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", format.name, error.what()));
    }
  }
}

void MergedParams::add(const Param& param) {
  const auto known = find_declaration(params_, param.name);
  if (known == params_.end()) {
    // Files of other formats must do without it.
    params_.emplace_back(param).required = false;
    return;
  }
  if (known->type != param.type) {
    throw Error(fmt::format("another format has the parameter '{}' with another type", param.name));
  }
  known->min = std::min(known->min, param.min);
  known->max = std::max(known->max, param.max);
  for (const auto choice : words_of(param.choices)) {
    if (std::ranges::count(words_of(known->choices), choice) > 0) continue;
    known->choices = choices_.emplace_back(fmt::format("{} {}", known->choices, choice));
  }
}

void refuse_common_params(FileOp op, std::span<const Param> own, const FileFormat& format,
                          const std::vector<FileFormat>& known) {
  for (const Param& param : declared_by(format, op)) {
    const auto declares_it = [&](const FileFormat& other) {
      return has_declaration(declared_by(other, op), param.name);
    };
    if (!has_declaration(own, param.name) || std::ranges::any_of(known, declares_it)) continue;
    throw Error(fmt::format("{}: `{}` has the parameter '{}' for every format, so read it without declaring it",
                            format.name, op_name(op), param.name));
  }
}

}  // namespace kiln
