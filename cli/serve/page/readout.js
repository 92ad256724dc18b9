/** @import { Cut, EditedGraph, Sample } from './types.js' */
import { byId, element } from './dom.js';
import { spell } from './numbers.js';
import { RequestSeries } from './server.js';

/** @typedef {EditedGraph & {cut: Cut, x: number, y: number}} SampleQuery */

/** The value of one pixel, asked of the program, since what is on the screen is reduced and rounded. */
export class Readout {
  #series = new RequestSeries();
  /** @type {SampleQuery | undefined} */
  #wanted;
  #shown = '';
  #isBusy = false;

  /** @param {SampleQuery | undefined} query */
  async want(query) {
    this.#wanted = query;
    if (!query) {
      this.#shown = '';
      return byId('readout').replaceChildren();
    }
    if (this.#isBusy || JSON.stringify(query) === this.#shown) return;
    this.#isBusy = true;
    this.#shown = JSON.stringify(query);
    const sample = await this.#series.post('sample', query).then((response) => response.json()).catch(() => undefined);
    this.#isBusy = false;
    byId('readout').replaceChildren(...sample?.values.length > 0 ? describe(query, sample) : []);
    this.want(this.#wanted);
  }
}

/** @param {SampleQuery} query @param {Sample} sample */
function describe({ x, y }, { values, isLabel, bytes }) {
  const place = `${x}, ${y}     `;
  if (bytes.length === 0) return [place + values.join('  ')];
  const swatch = element('i');
  swatch.style.background = `rgb(${bytes.slice(0, 3).join(' ')} / ${bytes[3] / 255})`;
  if (isLabel) return [place, swatch, `label ${values[0]}`];
  const hasAlpha = values.length % 2 === 0;
  const linear = values.map((value) => (Number.isFinite(Number(value)) ? spell(Number(value), 3) : value));
  return [place, swatch, `sRGB ${bytes.slice(0, hasAlpha ? 4 : 3).join(' ')}     linear ${linear.join(' ')}`];
}
