#include <kiln/formats/choices.hpp>

#include <fmt/format.h>

namespace kiln::io {

std::int64_t chosen_index(const Params& load, std::string_view name, std::int64_t count) {
  const auto index = load.has(name) ? load.integer(name) : 0;
  if (index < count && (load.has(name) || count == 1)) return index;

  const auto things = name == "time" ? "time points" : fmt::format("{}s", name);
  if (count == 1)
    throw Error(fmt::format("{}={}, but the file has no separate {} to choose from", name, index, things));
  throw Error(
      fmt::format("the file has {1} {2}: choose one with `load {0}=N` or `--set input.{0}=N`, from {0}=0 to {0}={3}",
                  name, count, things, count - 1));
}

void expect_no_choice(const Params& load) {
  for (const auto* name : {"channel", "time", "level", "page"}) chosen_index(load, name, 1);
}

std::int64_t chosen_frame(const LoadRequest& request, std::int64_t count, std::string_view noun) {
  if (request.params.has("page")) return chosen_index(request.params, "page", count);
  if (count > 1) {
    request.warn(fmt::format("only the first of its {} {}s is read; `load page=N` reads another", count, noun));
  }
  return 0;
}

std::string its_other(std::int64_t others, std::string_view noun) {
  if (others <= 0) return {};
  return others == 1 ? fmt::format("its other {}", noun) : fmt::format("its other {} {}s", others, noun);
}

void expect_only_frames(const Params& load) {
  for (const auto* name : {"channel", "time", "level"}) chosen_index(load, name, 1);
}

}  // namespace kiln::io
