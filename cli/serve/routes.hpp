#pragma once

#include "cli/serve/active_requests.hpp"
#include "cli/serve/document.hpp"
#include "cli/serve/http.hpp"

#include <kiln/graph/engine.hpp>

namespace kiln::cli::serve {

/// Answers the page, from any number of threads. It remembers nothing of a page: each request brings all the edits.
class Routes {
public:
  explicit Routes(const Call& call);

  Response answer(const Request& request);

  /// Cancels the work in hand, waits for it to end, and refuses more.
  void close() { requests_.close(); }

private:
  Response answer_post(const Request& request);

  Region region_;
  std::filesystem::path sandbox_;
  Document document_;
  Engine engine_;
  ActiveRequests requests_;
};

}  // namespace kiln::cli::serve
