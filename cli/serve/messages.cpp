#include "cli/serve/messages.hpp"

#include "cli/json.hpp"
#include "cli/ops.hpp"
#include "cli/serve/download.hpp"

#include <fmt/format.h>
#include <kiln/engine/registry.hpp>

#include <cmath>
#include <map>

namespace kiln::cli::serve {
namespace {

Json parse_small(std::string_view body) {
  constexpr int deepest = 4, most_parts = 50'000;
  int parts = 0;
  return Json::parse(body, [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > deepest || ++parts > most_parts) throw BadRequest("the request has too many parts");
    return true;
  });
}

double number_at(const Json& object, const char* key, double least, double most) {
  const auto number = object.at(key).get<double>();
  if (number < least || number > most) throw BadRequest(fmt::format("{} must be from {} to {}", key, least, most));
  return number;
}

std::int64_t integer_at(const Json& object, const char* key, std::int64_t least, std::int64_t most) {
  return static_cast<std::int64_t>(number_at(object, key, static_cast<double>(least), static_cast<double>(most)));
}

std::int64_t count_at(const Json& object, const char* key) { return integer_at(object, key, 0, INT32_MAX); }

std::int64_t coordinate_at(const Json& object, const char* key) {
  return integer_at(object, key, -Region::limit, Region::limit);
}

Edits read_edits(const Json& list) {
  Edits edits;
  for (const Json& edit : list) {
    const std::size_t node = count_at(edit, "node");
    if (edit.contains("param")) {
      edits.values.push_back({node, edit.at("param").get<std::string>(), edit.at("value").get<std::string>()});
    } else if (edit.at("bypassed").get<bool>()) {
      edits.bypassed.push_back(node);
    }
  }
  return edits;
}

Cut read_cut(const Json& json) {
  Cut cut{.node = static_cast<std::size_t>(count_at(json, "node"))};
  if (json.contains("axis")) cut.axis = integer_at(json, "axis", 0, 2);
  if (json.contains("slice")) cut.slice = coordinate_at(json, "slice");
  return cut;
}

View read_view(const Json& json) {
  View view{integer_at(json, "width", 1, longest_view), integer_at(json, "height", 1, longest_view)};
  if (json.contains("zoom")) {
    view.camera = {number_at(json, "x", -0x1p31, 0x1p31), number_at(json, "y", -0x1p31, 0x1p31),
                   number_at(json, "zoom", 0x1p-32, 0x1p16)};
  }
  if (json.contains("draftFrom")) view.draft_from = count_at(json, "draftFrom");
  return view;
}

Response json_response(const Json& json, int status = 200) { return {status, "application/json", json_text(json)}; }

Json remark_json(const Remark& remark) { return {{"node", json_or_null(remark.node)}, {"message", remark.message}}; }

Json region_json(const Region& region) {
  return {{"x", region.x},         {"y", region.y},           {"z", region.z},
          {"width", region.width}, {"height", region.height}, {"depth", region.depth}};
}

Json node_json(const Snapshot& snapshot, const EditedGraph& graph, const Node& node) {
  const std::optional<Node> main_input = node.input();
  Json branches = Json::array();
  for (const auto& [name, source] : node.inputs())
    branches.push_back({{"name", name}, {"node", graph.number_of(source)}});
  if (main_input) branches.erase(branches.begin());
  const Params params = node.params();
  Json values = Json::object();
  for (const Param& param : params.declared()) {
    if (params.has(param.name)) values[std::string{param.name}] = params.spelled(param.name);
  }
  return {{"op", node.op()},
          {"id", snapshot.ids.contains(node.id()) ? node.id() : ""},
          {"input", main_input ? Json(graph.number_of(*main_input)) : Json()},
          {"branches", branches},
          {"saves", find_op(node.op()).info.saves},
          {"values", values}};
}

/// Nodes that were fused each get the time of them all.
Json work_json(const Report& report) {
  std::map<std::string, std::pair<double, bool>> timed;
  for (const Report::Event& event : report.timeline) {
    const auto sharers = std::ranges::count_if(event.nodes, [](const auto& id) { return node_named(id).has_value(); });
    for (const std::string& id : event.nodes)
      timed[id] = {timed[id].first + event.seconds, timed[id].second || sharers > 1};
  }
  Json work = Json::array();
  for (const Report::Entry& entry : report.nodes) {
    const auto node = node_named(entry.id);
    if (!node) continue;
    const bool has_run = timed.contains(entry.id);
    const auto [seconds, fused] = timed[entry.id];
    const char* const how = !has_run ? "cached" : fused ? "fused" : "computed";
    work.push_back(
        {{"node", *node}, {"device", entry.device}, {"state", entry.elided ? "idle" : how}, {"ms", seconds * 1e3}});
  }
  return work;
}

}  // namespace

Query read_query(std::string_view body) try {
  const Json json = parse_small(body);
  if (!json.is_object()) throw BadRequest("the body must be a JSON object");
  Query query;
  if (json.contains("series")) query.id = {json.at("series").get<std::string>(), count_at(json, "number")};
  if (json.contains("version")) query.version = count_at(json, "version");
  if (json.contains("edits")) query.edits = read_edits(json.at("edits"));
  if (json.contains("cut")) query.cut = read_cut(json.at("cut"));
  if (json.contains("view")) query.view = read_view(json.at("view"));
  if (json.contains("x")) std::tie(query.x, query.y) = std::pair{coordinate_at(json, "x"), coordinate_at(json, "y")};
  if (json.contains("format")) query.format = json.at("format").get<std::string>();
  return query;
} catch (const Json::exception& error) {
  throw BadRequest(error.what());
}

Response graph_response(const Snapshot& snapshot) {
  const EditedGraph graph{snapshot, {}};
  Json nodes = Json::array(), ops = Json::object();
  for (const Node& node : graph.nodes()) {
    nodes.push_back(node_json(snapshot, graph, node));
    if (const std::string op{node.op()}; !ops.contains(op)) ops[op] = op_json(find_op(op));
  }
  return json_response({{"version", snapshot.version},
                        {"title", snapshot.title},
                        {"error", snapshot.error},
                        {"result", graph.result_number()},
                        {"nodes", nodes},
                        {"ops", ops},
                        {"formats", download_formats}});
}

Response picture_response(Picture picture) {
  const Plane& plane = picture.plane;
  const Region sent = picture.image ? picture.image->info().bounds : Region{};
  Json warnings = Json::array();
  for (const Remark& warning : picture.warnings) warnings.push_back(remark_json(warning));
  std::string header = json_text({
      {"bounds", region_json(plane.bounds)},
      {"whole", region_json(plane.whole)},
      {"unbounded", plane.unbounded},
      {"aspect", plane.aspect},
      {"slice", plane.slice},
      {"format", to_string(plane.format)},
      {"isData", plane.format.is_data() && !plane.is_labels},
      {"isLabels", plane.is_labels},
      {"hasAlpha", plane.format.has_alpha()},
      {"colours", plane.format.colours},
      {"level", picture.level},
      {"width", sent.width},
      {"height", sent.height},
      {"covers", picture.covers},
      {"work", picture.is_draft ? Json::array() : work_json(picture.report)},
      {"deviceName", picture.report.device_name},
      {"warnings", warnings},
  });
  header.append(-header.size() % sizeof(float), ' ');  // so that the page can read floats in place

  Response response{.type = "application/octet-stream"};
  for (unsigned shift = 0; shift < 32; shift += 8) response.text += static_cast<char>(header.size() >> shift);
  response.text += header;
  if (!picture.image) return response;
  const auto image = std::make_shared<const Image>(std::move(*picture.image));
  response.bytes = {image->pixels().data, image->pixels().row_bytes() * sent.height};
  response.owner = image;
  return response;
}

Response sample_response(const Sample& sample) {
  // As text, since JSON has no NaN and no infinity.
  Json values = Json::array();
  for (const double value : sample.values) {
    // A whole number may be a label or a count, so it gets all the digits that a double is sure of.
    values.push_back(fmt::format("{:.{}g}", value, value == std::trunc(value) && std::abs(value) < 1e15 ? 15 : 6));
  }
  return json_response({{"values", values}, {"isLabel", sample.is_label}, {"bytes", sample.bytes}});
}

Response error_response(int status, const Remark& remark) { return json_response(remark_json(remark), status); }

}  // namespace kiln::cli::serve
