import { byId, remarkBox } from './dom.js';

/** @type {Map<string, HTMLElement>} */
const notices = new Map();

/**
 * Shows a message that belongs to no node over the picture, in place of the last on that topic. A click clears it.
 * @param {string} topic @param {string} [message] @param {'error' | 'warning'} [kind]
 */
export function notify(topic, message, kind = 'error') {
  if (notices.get(topic)?.textContent === message) return;
  notices.get(topic)?.remove();
  notices.delete(topic);
  if (!message) return;
  const box = remarkBox(kind, message);
  box.addEventListener('click', () => box.remove());
  notices.set(topic, box);
  byId('notices').append(box);
}
