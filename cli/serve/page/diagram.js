/** @import { Graph } from './graph.js' */
/** @import { Cell, Edge } from './layout.js' */
/** @import { Remark, Work } from './types.js' */
import { byId, element, remarkBox, setLengths, svgPath } from './dom.js';
import { layOut } from './layout.js';
import { spell } from './numbers.js';

const card = { width: 156, height: 46 };
const pitch = { x: 188, y: 58 };
const margin = { x: 16, y: 12 };

/** The nodes as buttons, with their connections, devices, times and errors. */
export class Diagram {
  #graph;
  #cells;
  #buttons;
  /** By node, the last report of real work on it, and the last of any kind. @type {{ms?: number, latest?: Work}[]} */
  #work;

  /** @param {Graph} graph @param {(node: number) => void} select */
  constructor(graph, select) {
    const { cells, edges } = layOut(graph);
    this.#graph = graph;
    this.#cells = cells;
    this.#work = graph.nodes.map(() => ({}));
    this.#buttons = graph.nodes.map((_, node) => this.#buttonFor(node, select));

    const lines = document.createElementNS('http://www.w3.org/2000/svg', 'svg');
    lines.append(...edges.map((edge) => svgPath(this.#outlineOf(edge), edge.branch === undefined ? '' : 'branch')));
    scrollWhenDragged(lines);
    const { left, top } = cornerOf({
      column: Math.max(...cells.map(({ column }) => column)),
      row: Math.max(...[...cells, ...edges.filter((edge) => this.#isLong(edge))].map(({ row }) => row)),
    });
    setLengths(byId('diagram'), { width: left + card.width + margin.x, height: top + card.height + margin.y });
    byId('diagram').replaceChildren(lines, ...this.#labelsFor(edges), ...this.#buttons);
  }

  /** @param {number} selected @param {number} shown */
  update(selected, shown) {
    const seen = new Set(this.#graph.upstreamOf([shown]));
    this.#buttons.forEach((button, node) => {
      if (node === selected && button.tabIndex !== 0) button.scrollIntoView({ block: 'nearest', inline: 'nearest' });
      button.ariaPressed = String(node === selected);
      button.tabIndex = node === selected ? 0 : -1;
      button.classList.toggle('unseen', !seen.has(node));
      this.#describe(node);
    });
  }

  /** @param {Work[]} reports */
  showWork(reports) {
    for (const report of reports) {
      const known = this.#work[report.node];
      known.latest = report;
      if (report.state === 'computed' || report.state === 'fused') known.ms = report.ms;
      this.#describe(report.node);
    }
  }

  /** @param {Remark | undefined} error @param {Remark[]} warnings */
  showRemarks(error, warnings) {
    const isNew = error && !this.#buttons[error.node ?? -1]?.classList.contains('failed');
    for (const old of byId('diagram').querySelectorAll('.remark')) old.remove();
    this.#buttons.forEach((button, node) => button.classList.toggle('failed', node === error?.node));
    for (const node of new Set([error, ...warnings].map((remark) => remark?.node ?? null))) {
      if (node === null) continue;
      const about = warnings.filter((warning) => warning.node === node).map(({ message }) => message);
      const box = node === error?.node ? remarkBox('error', error.message) : remarkBox('warning', about.join('; '));
      const { left, top } = cornerOf(this.#cells[node]);
      setLengths(box, { left, top: top + card.height + 6 });
      byId('diagram').append(box);
      if (isNew && node === error.node) box.scrollIntoView({ block: 'nearest', inline: 'nearest' });
    }
  }

  /** @param {number} node @param {(node: number) => void} select */
  #buttonFor(node, select) {
    const [op, caption] = [this.#graph.nodes[node].op, this.#graph.captionOf(node)];
    const button = element('button', { className: 'node', tabIndex: -1, title: `${op} ${caption}` },
      element('b', {}, `${op} `, element('small', {}, caption)), element('small'));
    setLengths(button, { ...cornerOf(this.#cells[node]), ...card });
    button.addEventListener('click', () => select(node));
    button.addEventListener('keydown', (event) => {
      const next = this.#neighbour(node, event.key);
      if (next === undefined || event.altKey) return;
      event.preventDefault();
      select(next);
      this.#buttons[next].focus();
    });
    return button;
  }

  /** The nearest node in an arrow's direction. @param {number} node @param {string} key */
  #neighbour(node, key) {
    const direction = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key];
    if (!direction) return undefined;
    const [right, down] = direction;
    const costs = this.#cells.map(({ column, row }) => {
      const [x, y] = [column - this.#cells[node].column, row - this.#cells[node].row];
      const ahead = x * right + y * down;
      return ahead > 0 ? ahead + 3 * Math.abs(x * down + y * right) : Infinity;
    });
    const least = Math.min(...costs);
    return least === Infinity ? node : costs.indexOf(least);
  }

  /** @param {number} node */
  #describe(node) {
    const graph = this.#graph;
    const { ms, latest } = this.#work[node];
    const isBypassed = graph.isBypassed(node);
    const device = latest && latest.state !== 'idle' && !isBypassed ? latest.device : '';
    const { classList, lastChild } = this.#buttons[node];
    classList.toggle('cpu', device === 'cpu');
    classList.toggle('opencl', device.startsWith('opencl'));
    classList.toggle('bypassed', isBypassed);
    classList.toggle('edited', graph.isEdited(node));

    const time = ms === undefined ? '' : `${spell(Number(ms.toFixed(2)), 2)} ms`;
    const facts = [device, time, latest?.state === 'computed' ? '' : latest?.state];
    const instead = isBypassed ? 'bypassed' : graph.nodes[node].saves ? 'not run' : latest ? 'no work' : '–';
    /** @type {Node} */ (lastChild).textContent = device ? facts.filter(Boolean).join(' · ') : instead;
  }

  /** The name of the input that each branch feeds, just before the branch bends towards it. @param {Edge[]} edges */
  #labelsFor(edges) {
    /** Branches that end in one cell share a label. @type {Map<string, HTMLElement>} */
    const labels = new Map();
    for (const edge of edges) {
      if (edge.branch === undefined) continue;
      const { name } = this.#graph.nodes[edge.to].branches[edge.branch];
      const row = this.#isLong(edge) ? edge.row : this.#cells[edge.from].row;
      const { left, top } = cornerOf({ column: this.#cells[edge.to].column - 1, row });
      const label = labels.get(`${left} ${top}`) ?? element('small', { className: 'input-name' });
      label.append(label.hasChildNodes() ? `, ${name}` : name);
      setLengths(label, { left, top: top + (this.#isLong(edge) ? card.height / 2 : 0), width: card.width });
      labels.set(`${left} ${top}`, label);
    }
    return labels.values();
  }

  /** @param {Edge} edge */
  #isLong({ from, to }) {
    return this.#cells[to].column - this.#cells[from].column > 1;
  }

  /** @param {Edge} edge */
  #outlineOf(edge) {
    const [source, reader] = [cornerOf(this.#cells[edge.from]), cornerOf(this.#cells[edge.to])];
    const gap = pitch.x - card.width;
    const start = source.top + card.height / 2;
    // The main input arrives at the middle of the reader's side, and the branches are spread below that.
    const share = edge.branch === undefined ? 0 : (edge.branch + 1) / (this.#graph.nodes[edge.to].branches.length + 1);
    const end = reader.top + (card.height * (1 + share)) / 2;
    const bend = (/** @type {number} */ rise) => `c${gap / 2} 0 ${gap / 2} ${rise} ${gap} ${rise}`;
    const from = `M${source.left + card.width} ${start}`;
    if (!this.#isLong(edge)) return from + bend(end - start);
    const track = cornerOf({ column: 0, row: edge.row }).top + card.height / 2;
    return `${from}${bend(track - start)}H${reader.left - gap}${bend(end - track)}`;
  }
}

/** @param {Cell} cell */
function cornerOf({ column, row }) {
  return { left: margin.x + column * pitch.x, top: margin.y + row * pitch.y };
}

/** A finger does that anyway. @param {SVGElement} background */
function scrollWhenDragged(background) {
  background.addEventListener('pointerdown', ({ pointerId }) => background.setPointerCapture(pointerId));
  background.addEventListener('pointermove', ({ pointerId, pointerType, movementX, movementY }) => {
    const isDragged = pointerType === 'mouse' && background.hasPointerCapture(pointerId);
    if (isDragged) background.closest('.scroller')?.scrollBy(-movementX, -movementY);
  });
}
