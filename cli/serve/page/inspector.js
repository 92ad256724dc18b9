/** @import { Graph } from './graph.js' */
/** @import { Param, Picture, Remark } from './types.js' */
import { controlFor } from './controls.js';
import { byId, element, remarkBox } from './dom.js';
import { row } from './slider.js';

/** The controls of the selected node. */
export class Inspector {
  #graph;
  #node;
  #edited;
  /** Each brings a part up to date with the graph. @type {(() => void)[]} */
  #refreshers = [];
  /** The longest side of the first picture, which sliders for lengths span. */
  #extent = 0;
  #remarks = element('div', { role: 'alert' });

  /** @param {Graph} graph @param {number} node @param {() => void} edited */
  constructor(graph, node, edited) {
    this.#graph = graph;
    this.#node = node;
    this.#edited = edited;
    const { op, saves, values } = graph.nodes[node];
    const { summary, params } = graph.opOf(node);
    const rows = shorthandsFirst(params).filter(({ type, name }) => type !== 'path' || values[name]);
    const title = element('h2', {}, `${op} `, element('small', {}, graph.nodes[node].id));
    byId('inspector').replaceChildren(
      element('div', { className: 'heading' }, title, ...graph.canBypass(node) ? [this.#bypassButton()] : []),
      element('p', { className: 'summary' }, saves ? `${summary} Here it writes nothing.` : summary),
      ...rows.map((param) => this.#rowFor(param)),
      this.#remarks);
    byId('help').textContent = '';
    this.#refresh();
  }

  /** @param {Picture} picture */
  suit({ whole }) {
    if (this.#extent > 0) return;
    this.#extent = Math.max(whole.width, whole.height, whole.depth);
    this.#refresh();
  }

  /** @param {Remark | undefined} error */
  showError(error) {
    this.#remarks.replaceChildren(...error?.node === this.#node ? [remarkBox('error', error.message)] : []);
  }

  #refresh() {
    for (const refresh of this.#refreshers) refresh();
  }

  /** @param {() => void} change */
  #edit(change) {
    change();
    this.#edited();
    this.#refresh();
  }

  #bypassButton() {
    const [graph, node] = [this.#graph, this.#node];
    const onclick = () => this.#edit(() => graph.setBypassed(node, !graph.isBypassed(node)));
    const button = element('button', { title: 'Pass the input on unchanged', onclick }, 'Bypass');
    this.#refreshers.push(() => (button.ariaPressed = String(graph.isBypassed(node))));
    return button;
  }

  /** @param {Param} param */
  #rowFor(param) {
    const [graph, node] = [this.#graph, this.#node];
    const set = (/** @type {string | undefined} */ value) => this.#edit(() => graph.setValue(node, param, value));
    // A shorthand has no value of its own, and borrows that of a parameter that it sets.
    const model = graph.opOf(node).params.find(({ name }) => name === param.sets[0]) ?? param;
    const original = graph.nodes[node].values[model.name];
    const declared = { ...param, default: model.default, example: model.example };
    const { parts: [main, ...below], show } = controlFor(declared, original, set);
    const reset = element('button', { className: 'reset', ariaLabel: `Reset ${param.name}` }, 'Reset');
    reset.addEventListener('click', () => {
      main.focus();
      set(undefined);
    });
    this.#refreshers.push(() => {
      show(graph.value(node, param), this.#extent);
      reset.disabled = !graph.isEdited(node, param);
    });

    const made = row([param.name, element('small', { ariaHidden: 'true' }, param.unit)], main, ...below);
    made.children[1].append(reset);
    made.title = main.ariaDescription = param.doc;
    made.addEventListener('focusin', () => (byId('help').textContent = param.doc));
    return made;
  }
}

/** Puts each before the parameters that it sets. @param {Param[]} params */
function shorthandsFirst(params) {
  const place = (/** @type {Param} */ param) =>
    (param.sets.length > 0 ? params.findIndex(({ name }) => param.sets.includes(name)) - 0.5 : params.indexOf(param));
  return [...params].sort((a, b) => place(a) - place(b));
}
