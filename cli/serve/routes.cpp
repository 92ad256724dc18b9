#include "cli/serve/routes.hpp"

#include "cli/serve/download.hpp"
#include "cli/serve/messages.hpp"
#include "serve/page_files.hpp"

#include <kiln/engine/host.hpp>

#include <algorithm>

namespace kiln::cli::serve {
namespace {

enum Status : int { no_content = 204, bad_request = 400, not_found = 404, outdated = 409, graph_fails = 422 };

EngineOptions with_cache(EngineOptions options) {
  const std::uint64_t machine = available_memory();
  options.cache = options.memory != 0 ? options.memory : std::min(machine / 4, std::uint64_t{2} << 30);
  return options;
}

const char* media_type(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

Response page_file(std::string_view name) {
  for (const auto& [known, text] : page_files) {
    if (known == name) return {.type = media_type(name), .bytes = std::as_bytes(std::span{text})};
  }
  return error_response(not_found, {.message = "there is no such file"});
}

}  // namespace

Routes::Routes(const Call& call)
    : region_(call.region), sandbox_(call.engine.sandbox), document_(call), engine_(with_cache(call.engine)) {}

Response Routes::answer(const Request& request) try {
  return request.is_post ? answer_post(request) : page_file(request.name.empty() ? "index.html" : request.name);
} catch (const BadRequest& error) {
  return error_response(bad_request, {.message = error.what()});
} catch (const Cancelled& error) {
  return error_response(outdated, {.message = error.what()});
} catch (const NodeFault& fault) {
  return error_response(graph_fails, {fault.node, fault.what()});
} catch (const std::exception& error) {
  return error_response(graph_fails, remark_in(error.what()));
}

Response Routes::answer_post(const Request& request) {
  const Query query = read_query(request.body);
  if (request.name == "graph") {
    const auto latest = document_.refreshed();
    return latest->version == query.version ? Response{no_content} : graph_response(*latest);
  }
  const ActiveRequests::Scope scope{requests_, query.id};
  if (request.name == "cancel") return {no_content};

  const auto snapshot = document_.snapshot();
  if (query.version != snapshot->version) return error_response(outdated, {.message = "the graph has changed"});
  if (request.name == "xml") return {.type = "application/xml", .text = EditedGraph{*snapshot, query.edits}.xml()};

  const EditedGraph graph = EditedGraph{*snapshot, query.edits}.for_rendering();
  const RenderSession session{
      engine_, graph, {.region = region_, .progress = [&](double /*done*/) { return scope.is_wanted(); }}};
  if (request.name == "picture") return picture_response(render_picture(session, query.cut, query.view));
  if (request.name == "sample") return sample_response(render_sample(session, query.cut, query.x, query.y));
  if (request.name == "result") return download_result(session, query.format, sandbox_);
  return error_response(not_found, {.message = "there is no such request"});
}

}  // namespace kiln::cli::serve
