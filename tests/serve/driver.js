// Starts `kiln serve` and a browser, for the tests and the benchmark.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

/**
 * Resolves once it has printed its address, and rejects with its message if it ends instead.
 * @param {string} program @param {string[]} words @param {string} [folder]
 */
export async function startServer(program, words, folder) {
  const child = spawn(program, ['serve', ...words], { cwd: folder, stdio: ['ignore', 'pipe', 'pipe'] });
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  let errors = '';
  child.stderr.on('data', (text) => (errors += text));
  const ended = once(child, 'close').then(([status]) => {
    process.off('exit', kill);
    return status;
  });
  const printed = await Promise.race([once(createInterface(child.stdout), 'line'), ended]);
  if (!Array.isArray(printed)) throw new Error(`status ${printed}: ${errors}`);
  /** Resolves with its exit status. */
  const stop = () => {
    child.kill('SIGTERM');
    return ended;
  };
  return { address: new URL(printed[0]), stop };
}

/** `KILN_BROWSER` names a Chromium or Chrome to use in place of Debian's. */
export async function startBrowser() {
  const name = process.env.KILN_BROWSER || 'chromium-headless-shell';
  const find = 'command -v "$0" || { echo "$0 is not installed; set KILN_BROWSER to a Chromium" >&2; exit 1; }';
  const { chromium } = await import('playwright-core');
  return chromium.launch({
    executablePath: execFileSync('sh', ['-c', find, name], { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
  });
}
