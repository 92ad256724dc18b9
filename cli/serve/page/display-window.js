/** @import { Picture, Range } from './types.js' */
import { byId } from './dom.js';
import { spell } from './numbers.js';
import { needsWindow, rangeOf } from './pixels.js';
import { Scale } from './scale.js';
import { row, Slider } from './slider.js';

/** The values that are shown as black and as white. It changes only the view, never the graph. */
export class DisplayWindow {
  /** By node. Each holds still, so that slices and edits can be compared. @type {Map<string, Range>} */
  #ranges = new Map();
  /** All the values that the node has shown, which the sliders span. */
  #seen = { low: Infinity, high: -Infinity };
  #key = '';
  #sliders;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#sliders = /** @type {const} */ (['low', 'high']).map((end) => {
      const name = end === 'low' ? 'Black' : 'White';
      const slider = new Slider(name, (text) => {
        const range = this.#ranges.get(this.#key) ?? { ...this.#seen };
        if (text && Number.isFinite(Number(text))) this.#ranges.set(this.#key, { ...range, [end]: Number(text) });
        changed();
      });
      slider.limits = [-Infinity, Infinity];
      byId('window').append(row([name], slider.field, slider.track));
      return slider;
    });
    byId('window-auto').addEventListener('click', () => {
      this.#ranges.delete(this.#key);
      this.#seen = { low: Infinity, high: -Infinity };
      changed();
    });
  }

  /** The window for a picture of this node, if it needs one. @param {Picture} picture @param {string} key */
  follow(picture, key) {
    byId('window').hidden = !needsWindow(picture);
    if (!needsWindow(picture)) return undefined;
    const own = picture.isData ? rangeOf(picture) ?? { low: 0, high: 0 } : { low: 0, high: 255 };
    if (key !== this.#key) this.#seen = own;
    this.#key = key;
    this.#seen = { low: Math.min(this.#seen.low, own.low), high: Math.max(this.#seen.high, own.high) };
    if (!this.#ranges.has(key) && own.low < own.high) this.#ranges.set(key, own);

    const range = this.#ranges.get(key) ?? own;
    [range.low, range.high].forEach((value, end) => {
      this.#sliders[end].scale = new Scale(this.#seen.low, this.#seen.high);
      this.#sliders[end].show(spell(value));
    });
    return range;
  }
}
