import { byId } from './dom.js';
import { clamp } from './numbers.js';

/** The line that has the picture from before on its left. */
export class Split {
  isOn = false;
  #share = 0.5;
  #handle = byId('split');
  #viewer;
  #before;

  /** @param {HTMLElement} viewer @param {HTMLElement} before */
  constructor(viewer, before) {
    this.#viewer = viewer;
    this.#before = before;
    const handle = this.#handle;
    this.#moveTo(this.#share);
    handle.addEventListener('pointerdown', (event) => {
      event.stopPropagation();
      handle.setPointerCapture(event.pointerId);
    });
    handle.addEventListener('pointermove', (event) => {
      const { left, width } = viewer.getBoundingClientRect();
      if (handle.hasPointerCapture(event.pointerId)) this.#moveTo((event.clientX - left) / width);
    });
    handle.addEventListener('keydown', (event) => {
      const step = { ArrowLeft: -0.02, ArrowRight: 0.02, Home: -1, End: 1 }[event.key];
      if (!step) return;
      event.preventDefault();
      this.#moveTo(this.#share + step);
    });
  }

  toggle() {
    this.isOn = !this.isOn;
    this.#handle.hidden = this.#before.hidden = !this.isOn;
    byId('compare').ariaPressed = String(this.isOn);
  }

  /** Whether the picture from before covers this share of the way across. @param {number} share */
  hides(share) {
    return this.isOn && share < this.#share;
  }

  /** @param {number} share */
  #moveTo(share) {
    this.#share = clamp(share, 0, 1);
    this.#viewer.style.setProperty('--split', `${this.#share * 100}%`);
    this.#handle.ariaValueNow = String(Math.round(this.#share * 100));
  }
}
