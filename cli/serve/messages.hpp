#pragma once

#include "cli/serve/active_requests.hpp"
#include "cli/serve/http.hpp"
#include "cli/serve/picture.hpp"

#include <string>
#include <string_view>

// The JSON that passes between the page and the program. page/types.js describes the page's side of it.

namespace kiln::cli::serve {

/// The body of a POST. Each route reads the parts that it needs, and those that were left out have these values.
struct Query {
  RequestId id;
  /// Of the snapshot that the page has.
  std::int64_t version = -1;
  Edits edits;
  Cut cut;
  View view;
  std::int64_t x = 0, y = 0;
  std::string format;
};

/// Throws BadRequest.
Query read_query(std::string_view body);

Response graph_response(const Snapshot& snapshot);
/// The length of a JSON header in four bytes, the least significant first; the header; and the pixels.
Response picture_response(Picture picture);
Response sample_response(const Sample& sample);
Response error_response(int status, const Remark& remark);

}  // namespace kiln::cli::serve
