import { element } from './dom.js';
import { clamp } from './numbers.js';
import { Scale } from './scale.js';

/** A slider and a field for one number. The field takes any text, and leaves it to the listener to judge. */
export class Slider {
  scale = new Scale(0, 1);
  /** The ends that the keys stop at, where those are not the slider's. @type {[number, number] | undefined} */
  limits;
  #shown = '';

  /** @param {string} name @param {(text: string) => void} changed */
  constructor(name, changed) {
    this.field = element('input', { type: 'text', className: 'number', inputMode: 'decimal', autocomplete: 'off' });
    this.track = element('input', { type: 'range', className: 'wide', max: '1', step: 'any', ariaLabel: name });
    const choose = (/** @type {number} */ value) => {
      this.show(String(value));
      changed(String(value));
    };
    this.field.addEventListener('change', () => {
      this.#shown = this.field.value;
      changed(this.field.value.trim());
    });
    this.track.addEventListener('input', () => choose(this.scale.valueAt(this.track.valueAsNumber)));

    const nudge = (/** @type {KeyboardEvent} */ event) => {
      const sideways = event.target === this.track && { ArrowRight: 1, ArrowLeft: -1 }[event.key];
      const presses = sideways || { ArrowUp: 1, ArrowDown: -1, PageUp: 10, PageDown: -10 }[event.key];
      if (!presses || event.altKey) return;
      event.preventDefault();
      const [least, most] = this.limits ?? [this.scale.low, this.scale.high];
      choose(clamp(this.scale.nudged(Number(this.field.value) || 0, presses * (event.shiftKey ? 10 : 1)), least, most));
    };
    this.field.addEventListener('keydown', nudge);
    this.track.addEventListener('keydown', nudge);
  }

  /** What is being typed stays, unless the value is a new one. @param {string} text */
  show(text) {
    const position = this.scale.positionOf(Number(text));
    if (text !== this.#shown || document.activeElement !== this.field) this.field.value = text;
    this.#shown = text;
    this.track.valueAsNumber = position;
    this.track.ariaValueText = text;
    this.track.style.setProperty('--filled', `${position * 100}%`);
  }
}

let rows = 0;

/**
 * A label, the control that it names, and whatever goes below them.
 * @param {(Node | string)[]} label @param {HTMLElement} control @param {HTMLElement[]} below
 */
export function row(label, control, ...below) {
  control.id = `control-${++rows}`;
  const name = element('label', { htmlFor: control.id }, ...label);
  return element('div', { className: 'row' }, name, element('span'), control, ...below);
}
