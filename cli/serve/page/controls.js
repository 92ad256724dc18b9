/** @import { Param } from './types.js' */
import { hexOf, readColour } from './colour.js';
import { element } from './dom.js';
import { scaleFor } from './scale.js';
import { Slider } from './slider.js';

/**
 * @typedef {object} Control
 * @property {HTMLElement[]} parts The first is the one that the label names.
 * @property {(value: string | undefined, extent: number) => void} show The extent is the longest side of the picture.
 */

/** @typedef {(value: string | undefined) => void} Changed Undefined stands for the file's value. */

/**
 * @param {Param} param
 * @param {string | undefined} original The file's value.
 * @param {Changed} changed
 * @returns {Control}
 */
export function controlFor(param, original, changed) {
  switch (param.type) {
    case 'number':
    case 'integer':
      return numberControl(param, original, changed);
    case 'boolean':
      return original === undefined ? choiceControl(['true', 'false'], true, changed) : checkControl(changed);
    case 'choice':
      return choiceControl(param.choices, original === undefined, changed);
    case 'colour':
      return colourControl(param, changed);
    case 'path':
      return lockedControl();
    default:
      return textControl(param, changed);
  }
}

/** @param {Param} param @param {string | undefined} original @param {Changed} changed @returns {Control} */
function numberControl(param, original, changed) {
  const slider = new Slider(param.name, (text) => changed(text || undefined));
  slider.limits = [param.min ?? -Infinity, param.max ?? Infinity];
  slider.field.placeholder = param.sets.length > 0 ? 'mixed' : 'auto';
  let reach = Number(original);
  const show = (text = '', extent = 0) => {
    const [value, { low, high }] = [Number(text), scaleFor(param, reach, extent)];
    if (text && Number.isFinite(value) && (value < low || value > high)) reach = value;
    slider.scale = scaleFor(param, reach, extent);
    slider.show(text);
  };
  return { parts: [slider.field, slider.track], show };
}

/** @param {Changed} changed @returns {Control} */
function checkControl(changed) {
  const box = element('input', { type: 'checkbox', onchange: () => changed(String(box.checked)) });
  return { parts: [box], show: (value) => (box.checked = value === 'true') };
}

/** @param {string[]} choices @param {boolean} mayBeUnset @param {Changed} changed @returns {Control} */
function choiceControl(choices, mayBeUnset, changed) {
  const options = choices.map((choice) => new Option(choice));
  if (mayBeUnset) options.unshift(new Option('auto', ''));
  const list = element('select', { onchange: () => changed(list.value || undefined) }, ...options);
  return { parts: [list], show: (value = '') => (list.value = value) };
}

/** @param {Param} param @param {Changed} changed @returns {Control} */
function colourControl(param, changed) {
  const spelled = (/** @type {string} */ hex, /** @type {number} */ alpha) => (alpha < 1 ? hex + hexOf([alpha]) : hex);
  const picker = element('input', { type: 'color' });
  const opacity = new Slider(`${param.name} opacity`, (text) => changed(spelled(picker.value, Number(text))));
  opacity.track.className = '';
  picker.addEventListener('input', () => changed(spelled(picker.value, opacity.track.valueAsNumber)));
  const field = element('input', {
    type: 'text', ariaLabel: `${param.name} as text`, spellcheck: false, placeholder: 'auto',
    onchange: () => changed(field.value.trim() || undefined),
  });
  const show = (value = '') => {
    const { hex, alpha, isExact } = readColour(value);
    picker.value = hex;
    opacity.show(alpha.toFixed(2));
    field.value = isExact ? spelled(hex, alpha) : value;
  };
  return { parts: [picker, element('div', { className: 'wide colour' }, field, opacity.track)], show };
}

/** @param {Param} param @param {Changed} changed @returns {Control} */
function textControl(param, changed) {
  const field = element('textarea', {
    className: 'wide', rows: 1, spellcheck: false, placeholder: param.example ? `such as ${param.example}` : '',
    onchange: () => changed(field.value.trim() || undefined),
  });
  field.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' || event.shiftKey) return;
    event.preventDefault();
    changed(field.value.trim() || undefined);
  });
  return { parts: [field], show: (value = '') => (field.value = value) };
}

/** @returns {Control} */
function lockedControl() {
  const longest = 200;
  const text = element('p', { className: 'wide locked', title: 'A path cannot be changed here.' });
  const show = (value = '') => (text.textContent = value.length > longest ? `${value.slice(0, longest)}…` : value);
  return { parts: [text], show };
}
