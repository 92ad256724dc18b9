import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { startServer } from './driver.js';

const program = resolve(process.env.KILN_PROGRAM ?? 'build/bin/kiln');

/** A folder to run kiln in. It and its servers last as long as the test. */
export class Workspace {
  folder = mkdtempSync(join(tmpdir(), 'kiln-test-'));
  #servers = [];

  constructor(test) {
    test.after(async () => {
      await Promise.all(this.#servers.map((server) => server.stop()));
      rmSync(this.folder, { recursive: true });
    });
  }

  files = () => readdirSync(this.folder).sort();
  read = (name) => readFileSync(join(this.folder, name));
  run = (words) => execFileSync(program, words.split(' '), { cwd: this.folder, maxBuffer: Infinity });

  /** All at once, as an editor does. */
  write(name, content) {
    writeFileSync(join(this.folder, 'partial'), content);
    renameSync(join(this.folder, 'partial'), join(this.folder, name));
  }

  /** Red and blue squares of 16 pixels. */
  photo(width = 96, height = 64) {
    this.run(`-o photo.png -- checkerboard color1=#c83214 color2=#1450dc crop width=${width} height=${height}`);
  }

  /** Bytes, in which the voxel at x, y, z holds x + 10 y + 50 z. */
  volume() {
    const slice = [0, 10, 20, 30].flatMap((row) => [0, 1, 2, 3, 4, 5].map((x) => row + x));
    const voxels = [0, 50, 100, 150, 200].flatMap((base) => slice.map((value) => base + value));
    const header = 'NRRD0004\ntype: uint8\ndimension: 3\nsizes: 6 4 5\nspacings: 1 1 2\nencoding: raw\n\n';
    this.write('volume.nrrd', Buffer.concat([Buffer.from(header), Buffer.from(voxels)]));
  }

  /** What a plain run makes of an opaque picture, as red, green and blue bytes. */
  rendered(file, chain = 'nop') {
    const ppm = this.run(`${file} -o - --format ppm -- ${chain}`);
    const [, width, height] = ppm.toString('latin1', 0, 40).split(/\s+/);
    return ppm.subarray(-3 * width * height);
  }

  async serve(words) {
    const server = await startServer(program, words.split(' '), this.folder);
    this.#servers.push(server);
    return server;
  }
}

export function withoutAlpha(rgba) {
  return Buffer.from(rgba.filter((_, i) => i % 4 !== 3));
}
