/** @import { EditedGraph, Param, Snapshot } from './types.js' */

/**
 * A value that the user gave, and the file's at the time. Without a `param` it bypasses the node.
 * @typedef {{key: string, param?: string, value?: string, original?: string}} Change
 */

const storageKey = location.pathname;

/** One version of the graph, and the user's changes to it. They outlast a reload of the page or of the file. */
export class Graph {
  /** @type {Change[]} */
  #changes;

  /** @param {Snapshot} snapshot @param {Graph} [earlier] */
  constructor(snapshot, earlier) {
    this.snapshot = snapshot;
    this.nodes = snapshot.nodes;
    const read = new Set(this.nodes.flatMap((_, node) => this.inputsOf(node)));
    /** The result, and the save nodes that nothing reads. */
    this.ends = [...new Set([snapshot.result, ...this.nodes.keys()])].filter(
      (node) => node === snapshot.result || !read.has(node));
    /** Names by which nodes are found again in the next version. */
    this.keys = this.#makeKeys();

    /** @type {Change[]} */
    const changes = earlier ? earlier.#changes : JSON.parse(sessionStorage.getItem(storageKey) ?? '[]');
    // Where the file has a new value, that is the later wish.
    this.#changes = changes.filter(({ key, param, original }) => {
      const node = this.keys.indexOf(key);
      return node >= 0 && (param ? this.nodes[node].values[param] === original : this.canBypass(node));
    });
  }

  /** The nodes that a node reads, with its main input first. @param {number} node */
  inputsOf(node) {
    const { input, branches } = this.nodes[node];
    return [...(input === null ? [] : [input]), ...branches.map((branch) => branch.node)];
  }

  /** These nodes and all that they read, each after its inputs. @param {number[]} ends */
  upstreamOf(ends) {
    /** @type {Set<number>} */
    const order = new Set();
    const visit = (/** @type {number} */ node) => {
      if (order.has(node)) return;
      this.inputsOf(node).forEach(visit);
      order.add(node);
    };
    ends.forEach(visit);
    return [...order];
  }

  /** The picture that a node's chain starts from. @param {number} node @returns {number} */
  sourceOf(node) {
    const { id, input } = this.nodes[node];
    return id === 'input' || input === null ? node : this.sourceOf(input);
  }

  /** @param {number} node */
  opOf(node) {
    return this.snapshot.ops[this.nodes[node].op];
  }

  /** Its id, or for a node without one its file. @param {number} node */
  captionOf(node) {
    const { id, values } = this.nodes[node];
    return id || (values.path?.split('/').at(-1) ?? '');
  }

  /**
   * Undefined where there is none, or where those that a shorthand stands for differ.
   * @param {number} node @param {Param} param
   */
  value(node, param) {
    const values = targetsOf(param)
      .map((name) => this.#find(node, name)?.value ?? this.nodes[node].values[name])
      .filter((value) => value !== undefined);
    return values.every((value) => value === values[0]) ? values[0] : undefined;
  }

  /** @param {number} node @param {Param} param @param {string | undefined} value Undefined restores the file's. */
  setValue(node, param, value) {
    for (const name of targetsOf(param)) {
      const original = this.nodes[node].values[name];
      this.#replace(node, name, value === undefined || value === original ? undefined : { value, original });
    }
  }

  /** @param {number} node @param {Param} [param] By default any. */
  isEdited(node, param) {
    if (param) return targetsOf(param).some((name) => this.#find(node, name));
    return this.#changes.some(({ key }) => key === this.keys[node]);
  }

  /** @param {number} node */
  canBypass(node) {
    return this.nodes[node].input !== null && !this.nodes[node].saves;
  }

  /** @param {number} node */
  isBypassed(node) {
    return this.#find(node, undefined) !== undefined;
  }

  /** @param {number} node @param {boolean} bypassed */
  setBypassed(node, bypassed) {
    this.#replace(node, undefined, bypassed ? {} : undefined);
  }

  /** For a request. @param {number[]} [nodes] Leaves out the edits of all others. @returns {EditedGraph} */
  edited(nodes) {
    const edits = this.#changes.map(({ key, param, value = '' }) => {
      const node = this.keys.indexOf(key);
      return param ? { node, param, value } : { node, bypassed: /** @type {const} */ (true) };
    });
    return { version: this.snapshot.version, edits: edits.filter(({ node }) => nodes?.includes(node) ?? true) };
  }

  /** @param {number} node @param {string | undefined} param */
  #find(node, param) {
    return this.#changes.find((change) => change.key === this.keys[node] && change.param === param);
  }

  /** @param {number} node @param {string | undefined} param @param {Partial<Change> | undefined} change */
  #replace(node, param, change) {
    const old = this.#find(node, param);
    this.#changes = this.#changes.filter((other) => other !== old);
    if (change) this.#changes.push({ key: this.keys[node], param, ...change });
    try {
      sessionStorage.setItem(storageKey, JSON.stringify(this.#changes));
    } catch {
      // Past the browser's quota the changes last only as long as the page.
    }
  }

  #makeKeys() {
    const keys = this.nodes.map(() => '');
    const counts = new Map();
    for (const node of this.upstreamOf(this.ends)) {
      const name = `${this.nodes[node].op} ${this.nodes[node].id}`;
      counts.set(name, (counts.get(name) ?? 0) + 1);
      keys[node] = `${counts.get(name)} ${name}`;
    }
    return keys;
  }
}

/** @param {Param} param */
function targetsOf(param) {
  return param.sets.length > 0 ? param.sets : [param.name];
}
