import { execFileSync } from 'node:child_process';
import { appendFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { FileSink } from '../../../src/store/file-sink.ts';
import { tempFolder } from '../disk.ts';

const filesIn = (folder) => readdirSync(folder).filter((file) => file.endsWith('.gz'));
const zcat = (folder) =>
  String(execFileSync('gzip', ['-dc', ...filesIn(folder)], { cwd: folder }))
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

test('writes go in order into rotating files, across a restart', async () => {
  const options = { folder: join(tempFolder(), 'new/folder'), name: 'log', fileBytes: 40 };
  const sink = new FileSink(options);
  await Promise.all([sink.write([1, 2]), sink.write(['a\nb']), sink.write([{ n: 3 }])]);
  await new FileSink(options).write([4]);
  expect(filesIn(options.folder)).toEqual(['log-00000001.jsonl.gz', 'log-00000002.jsonl.gz']);
  expect(zcat(options.folder)).toEqual([1, 2, 'a\nb', { n: 3 }, 4]);
});

test('only its own oldest files are deleted, and only when asked', async () => {
  const folder = tempFolder();
  await new FileSink({ folder, name: 'log-b' }).write(['other']);
  const sink = new FileSink({ folder, name: 'log', fileBytes: 1, mostFiles: 2 });
  for (const item of [1, 2, 3, 4]) await sink.write([item]);
  expect(zcat(folder)).toEqual([3, 4, 'other']);
});

test('a write that a crash cut at any byte, or left as zeros, costs nothing that was confirmed', async () => {
  const folder = tempFolder();
  const member = gzipSync('"torn"\n');
  const tails = [Buffer.alloc(50), ...Array.from(member, (_, length) => member.subarray(0, length))];
  for (const [index, tail] of tails.entries()) {
    appendFileSync(join(folder, 'log-00000001.jsonl.gz'), tail);
    await new FileSink({ folder, name: 'log' }).write([index]);
  }
  expect(zcat(folder)).toEqual([...tails.keys()]);
});

test('a failed write rejects, and the next one works', async () => {
  const folder = join(tempFolder(), 'out');
  const sink = new FileSink({ folder, name: 'log' });
  writeFileSync(folder, '');
  await expect(sink.write([1])).rejects.toThrow('EEXIST');
  rmSync(folder);
  await sink.write([2]);
  expect(zcat(folder)).toEqual([2]);
});

test('a name cannot lead out of the folder', () => {
  expect(() => new FileSink({ folder: tempFolder(), name: '../log' })).toThrow("a file's name");
});
