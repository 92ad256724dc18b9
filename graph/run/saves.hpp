#pragma once

#include "graph/run/render.hpp"

namespace kiln {

/// Runs save nodes, given in ascending order.
///
/// The graph may load a document whose pages differ too much to be the slices of one volume. If every save node writes
/// a file per slice, the graph is then run on each page, and `{z}` stands for the page's number.
void run_saves(Resources& resources, const Dag& dag, std::span<const std::size_t> saves, const RenderOptions& options);

}  // namespace kiln
