/** @import { Graph } from './graph.js' */

/** @typedef {{column: number, row: number}} Cell */
/**
 * An edge crosses the columns between its nodes along `row`. Unless it leads to a main input, `branch` is its place
 * among the branches of its reader.
 * @typedef {{from: number, to: number, branch?: number, row: number}} Edge
 */

/**
 * Puts the nodes on a grid, with pixels flowing from left to right. A chain of inputs keeps to one row, and each branch
 * takes the nearest row below that is free along its whole length, so that no edge passes behind a node.
 * @param {Graph} graph
 * @returns {{cells: Cell[], edges: Edge[]}}
 */
export function layOut(graph) {
  const columns = columnsOf(graph);
  /** @type {Cell[]} */
  const cells = [];
  /** @type {Edge[]} */
  const edges = [];
  /** By row and column, the node that lies there or whose output passes. @type {number[][]} */
  const taken = [];

  /** @param {number} head @param {number} [reader] The node whose branch it is. @param {number} [branch] */
  const placeChain = (head, reader, branch) => {
    /** @type {number[]} */
    const chain = [];
    /** @type {number | null} */
    let feeder = head;
    for (; feeder !== null && !cells[feeder]; feeder = graph.nodes[feeder].input) chain.push(feeder);

    /** @type {[number, number][]} */
    const claims = [];
    let end = reader === undefined ? columns[head] + 1 : columns[reader];
    for (const node of feeder === null ? chain : [...chain, feeder]) {
      for (let column = columns[node] + (node === feeder ? 1 : 0); column < end; column++) claims.push([column, node]);
      end = columns[node];
    }
    let row = reader === undefined ? 0 : cells[reader].row + 1;
    while (claims.some(([column, node]) => (taken[row]?.[column] ?? node) !== node)) row++;
    for (const [column, node] of claims) (taken[row] ??= [])[column] = node;

    if (reader !== undefined) edges.push({ from: head, to: reader, branch, row });
    for (const node of chain) {
      cells[node] = { column: columns[node], row };
      const { input } = graph.nodes[node];
      if (input !== null) edges.push({ from: input, to: node, row });
    }
    for (const node of chain.reverse()) {
      graph.nodes[node].branches.forEach((source, place) => placeChain(source.node, node, place));
    }
  };
  for (const end of graph.ends) placeChain(end);
  return { cells, edges };
}

/** Each node stands just before its first reader, and an end just after its input. @param {Graph} graph */
function columnsOf(graph) {
  const fromEnd = graph.nodes.map(() => 0);
  for (const node of graph.upstreamOf(graph.ends).reverse()) {
    for (const source of graph.inputsOf(node)) fromEnd[source] = Math.max(fromEnd[source], fromEnd[node] + 1);
  }
  const last = Math.max(...fromEnd);
  const columns = fromEnd.map((distance) => last - distance);
  for (const end of graph.ends.slice(1)) {
    const { input, branches } = graph.nodes[end];
    if (input !== null && branches.length === 0) columns[end] = columns[input] + 1;
  }
  return columns;
}
