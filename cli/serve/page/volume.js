/** @import { Picture } from './types.js' */
import { byId, element } from './dom.js';
import { clamp } from './numbers.js';
import { Scale } from './scale.js';
import { row, Slider } from './slider.js';

/** The choice of a volume's axis and slice. */
export class Volume {
  #axis = 2;
  /** By axis. The middle one is shown until another is chosen. @type {(number | undefined)[]} */
  #slices = [];
  #slider;
  #buttons;

  /** @param {() => void} changed */
  constructor(changed) {
    const choose = (/** @type {number} */ slice) => {
      const { low, high } = this.#slider.scale;
      this.#slices[this.#axis] = clamp(Math.round(slice) || 0, low, high);
      this.#slider.show(String(this.#slices[this.#axis]));
      changed();
    };
    this.#slider = new Slider('Slice', (text) => choose(Number(text)));
    this.#buttons = ['x', 'y', 'z'].map((name, axis) => element('button', {
      ariaLabel: `Across ${name}`,
      onclick: () => {
        this.#axis = axis;
        changed();
      },
    }, name));
    byId('axes').append(...this.#buttons);
    byId('volume').append(row(['Slice'], this.#slider.field, this.#slider.track));
    byId('viewer').addEventListener('keydown', (event) => {
      const step = { PageUp: 1, PageDown: -1 }[event.key];
      if (!step || byId('volume').hidden) return;
      event.preventDefault();
      choose(Number(this.#slider.field.value) + step);
    });
  }

  get cut() {
    return { axis: this.#axis, slice: this.#slices[this.#axis] };
  }

  /**
   * Fits the controls to the picture that is shown.
   * @param {Picture} picture @param {number} axis The one that it was cut across.
   */
  follow({ whole, slice }, axis) {
    byId('volume').hidden = whole.depth === 1;
    if (whole.depth === 1 || axis !== this.#axis) return;
    const first = [whole.x, whole.y, whole.z][axis];
    const last = first + [whole.width, whole.height, whole.depth][axis] - 1;
    this.#slider.scale = new Scale(first, last, { step: 1 });
    this.#slider.show(String(clamp(this.#slices[axis] ?? slice, first, last)));
    this.#buttons.forEach((button, each) => (button.ariaPressed = String(each === axis)));
  }
}
