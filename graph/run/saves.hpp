#pragma once

#include "graph/run/render.hpp"

namespace kiln {

/// Runs save nodes, given in ascending order. If they all write a file per slice, and the graph loads a document
/// whose pages differ too much to be slices, the graph is run on each page, and `{z}` stands for its number.
void run_saves(Resources& resources, const Dag& dag, std::span<const std::size_t> saves, const RenderOptions& options);

}  // namespace kiln
