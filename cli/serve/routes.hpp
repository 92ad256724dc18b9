#pragma once

#include "cli/serve/document.hpp"
#include "cli/serve/http.hpp"
#include "cli/serve/request_lanes.hpp"

#include <kiln/graph/engine.hpp>

namespace kiln::cli::serve {

/// Answers the page, from any number of threads. It remembers nothing of a page: each request brings all the edits.
class Routes {
public:
  explicit Routes(const Call& call);

  Response answer(const Request& request);

  /// Cancels the work in hand, waits for it to end, and refuses more.
  void close() { lanes_.close(); }

private:
  Response answer_post(const Request& request);

  Region region_;
  std::filesystem::path sandbox_;
  Document document_;
  Engine engine_;
  RequestLanes lanes_;
};

}  // namespace kiln::cli::serve
