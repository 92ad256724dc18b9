#include "formats/frames.hpp"

#include "formats/formats.hpp"

#include <fmt/format.h>

namespace kiln::io {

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
