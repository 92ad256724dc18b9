/** @import { Snapshot } from './types.js' */
import { notify } from './notices.js';
import { Preview } from './preview.js';
import { post } from './server.js';

const watchMs = 300;

/** @type {Preview | undefined} */
let preview;
/** @type {number | undefined} */
let version;

/**
 * Null if the graph is as the page has it, and undefined without an answer.
 * @returns {Promise<Snapshot | null | undefined>}
 */
function news() {
  return post('graph', { version })
    .then((response) => (response.status === 204 ? null : response.json()))
    .catch(() => undefined);
}

async function watch() {
  const snapshot = await news();
  setTimeout(watch, watchMs);
  const isLost = snapshot === undefined;
  notify('connection', isLost ? 'kiln has stopped. Start it again, and open the address that it prints.' : undefined);
  if (!isLost) preview?.retry();
  if (!snapshot) return;
  version = snapshot.version;
  notify('file', snapshot.error);
  if (preview) preview.follow(snapshot);
  else preview = new Preview(snapshot);
}

watch();
