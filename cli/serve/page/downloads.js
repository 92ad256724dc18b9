/** @import { Graph } from './graph.js' */
/** @import { Picture } from './types.js' */
import { byId, element } from './dom.js';
import { notify } from './notices.js';
import { RequestSeries } from './server.js';

/** The buttons that download the edited graph and its result. */
export class Downloads {
  #formats = /** @type {HTMLSelectElement} */ (byId('format'));
  #isChosen = false;

  /** @param {() => Graph} currentGraph */
  constructor(currentGraph) {
    this.#formats.append(...currentGraph().snapshot.formats.map((format) => new Option(`.${format}`, format)));
    this.#formats.addEventListener('change', () => (this.#isChosen = true));
    offer('download-graph', 'xml', currentGraph, () => 'xml');
    offer('download-result', 'result', currentGraph, () => this.#formats.value);
  }

  /** Until the user chooses, the format is one that holds the result. @param {Picture} result @param {string} op */
  suit({ whole, isData, isLabels }, op) {
    const isPicture = whole.depth === 1 && !isData && !isLabels;
    if (!this.#isChosen) this.#formats.value = op === 'mipmap' ? 'ktx2' : isPicture ? 'png' : 'tif';
  }
}

/** @param {string} id @param {string} route @param {() => Graph} currentGraph @param {() => string} currentFormat */
function offer(id, route, currentGraph, currentFormat) {
  const button = byId(id);
  const series = new RequestSeries();
  button.addEventListener('click', async () => {
    if (button.ariaBusy === 'true') return;
    button.ariaBusy = 'true';
    notify('download');
    const [graph, format] = [currentGraph(), currentFormat()];
    try {
      const href = URL.createObjectURL(await (await series.post(route, { ...graph.edited(), format })).blob());
      const stem = graph.snapshot.title.replace(/\.[^.]*(\.gz)?$/, '');
      element('a', { href, download: `${stem}-edited.${format}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      notify('download', `Nothing was downloaded: ${/** @type {Error} */ (error).message}`);
    }
    button.ariaBusy = 'false';
  });
}
