// Times the page of `kiln serve` in Chromium, from a change of sigma to the frame that shows it.
// Usage: node preview.js KILN PHOTO

import { startBrowser, startServer } from '../tests/serve/driver.js';

const view = { width: 1280, height: 720 };

/**
 * Runs in the page. Each sigma is new, so that no picture comes from the cache.
 * @param {HTMLInputElement} field @param {number[]} sigmas
 */
async function timeChanges(field, sigmas) {
  const viewer = /** @type {HTMLElement} */ (document.getElementById('viewer'));
  // Of uneven length, so that changes fall anywhere between two frames.
  const rest = () => new Promise((resolve) => setTimeout(resolve, 200 + 17 * Math.random()));
  /** @param {string[]} states @returns {Promise<number>} */
  const drawnIn = (...states) => new Promise((resolve, reject) => {
    const observer = new MutationObserver(() => {
      if (viewer.dataset.state === 'failed') reject(new Error('the picture failed'));
      if (!states.includes(viewer.dataset.state ?? '')) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    });
    observer.observe(viewer, { attributeFilter: ['data-state'] });
  });

  const times = [];
  for (const sigma of sigmas) {
    await rest();
    const drawn = Promise.all([drawnIn('draft', 'exact'), drawnIn('exact')]);
    const start = performance.now();
    field.value = String(sigma);
    field.dispatchEvent(new Event('change'));
    times.push((await drawn).map((end) => end - start));
  }
  return times;
}

/** @param {string} work @param {number[]} times */
function report(work, times) {
  const ms = times.sort((a, b) => a - b)[times.length >> 1];
  console.log(JSON.stringify({ work: `preview: ${work}`, who: 'kiln', ms, device: 'cpu' }));
}

const [program, photo] = process.argv.slice(2);
const server = await startServer(program, [photo, '--device', 'cpu', '--', 'gaussian-blur']);
const browser = await startBrowser();
try {
  const page = await browser.newPage({ viewport: view });
  const settled = page.locator('#viewer[data-state="exact"][aria-busy="false"]');
  await page.goto(server.address.href);
  const { width, height } = await settled.boundingBox() ?? view;
  await page.setViewportSize({ width: 2 * view.width - width, height: Math.ceil(2 * view.height - height) });

  const field = page.getByRole('textbox', { name: 'std-dev', exact: true });
  const timeAt = async (/** @type {string} */ zoom, /** @type {number} */ offset) => {
    await page.getByRole('button', { name: zoom, exact: true }).click();
    await settled.waitFor();
    // From 0 to 32, in an order that jumps about.
    return field.evaluate(timeChanges, Array.from({ length: 33 }, (_, i) => Math.abs((i * 13 + 7) % 33 - offset)));
  };
  report('a new sigma at 100%', (await timeAt('1:1', 0)).map(([, exact]) => exact));
  const fitted = await timeAt('Fit', 0.25);
  report('a new sigma, fitted, first picture', fitted.map(([first]) => first));
  report('a new sigma, fitted, exact picture', fitted.map(([, exact]) => exact));
} finally {
  await browser.close();
  await server.stop();
}
