// The messages that pass between the page and the program. messages.cpp is the other side.

/**
 * @typedef {object} Param
 * @property {string} name
 * @property {'number' | 'integer' | 'boolean' | 'choice' | 'colour' | 'text' | 'path' | 'numbers'} type
 * @property {unknown} default
 * @property {unknown} example
 * @property {number | null} min
 * @property {number | null} max
 * @property {string} unit
 * @property {string[]} choices
 * @property {string[]} sets The parameters that a shorthand stands for.
 * @property {string} doc
 */

/**
 * @typedef {object} GraphNode
 * @property {string} op
 * @property {string} id
 * @property {number | null} input The node on its main input.
 * @property {{name: string, node: number}[]} branches Its other inputs that are connected.
 * @property {boolean} saves
 * @property {Record<string, string | undefined>} values
 */

/**
 * @typedef {object} Snapshot
 * @property {number} version
 * @property {string} title
 * @property {string} error Why the file can no longer be read.
 * @property {number} result
 * @property {GraphNode[]} nodes
 * @property {Record<string, {summary: string, params: Param[]}>} ops
 * @property {string[]} formats
 */

/** @typedef {{node: number, param: string, value: string} | {node: number, bypassed: true}} Edit */
/** @typedef {{version: number, edits: Edit[]}} EditedGraph */
/** @typedef {{node: number, axis: number, slice?: number}} Cut */

/**
 * Sizes are in pixels of the screen. Without a zoom and a centre the whole plane is fitted.
 * @typedef {{width: number, height: number, zoom?: number, x?: number, y?: number, draftFrom?: number}} View
 */

/** @typedef {EditedGraph & {cut: Cut, view: View}} PictureQuery */
/** @typedef {{x: number, y: number, z: number, width: number, height: number, depth: number}} Region */
/** @typedef {{node: number | null, message: string}} Remark */
/** @typedef {{node: number, device: string, state: 'computed' | 'fused' | 'cached' | 'idle', ms: number}} Work */

/**
 * @typedef {object} Picture
 * @property {Region} bounds Of the plane that is shown.
 * @property {Region} whole Of the node's output.
 * @property {boolean} unbounded
 * @property {number} aspect The height of a pixel over its width.
 * @property {number} slice
 * @property {string} format
 * @property {boolean} isData
 * @property {boolean} isLabels Labels come as colours, and so do not count as data.
 * @property {boolean} hasAlpha
 * @property {number} colours
 * @property {number} level How many times the plane was halved.
 * @property {number} width
 * @property {number} height
 * @property {[number, number, number, number]} covers The x, y, width and height of its part of the plane.
 * @property {Work[]} work
 * @property {string} deviceName
 * @property {Remark[]} warnings
 * @property {Float32Array | Uint8ClampedArray<ArrayBuffer>} samples Data, or sRGB with alpha.
 */

/** @typedef {{values: string[], isLabel: boolean, bytes: number[]}} Sample */

/** @typedef {{low: number, high: number}} Range */

export {};
