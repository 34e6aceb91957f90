// Christophe Cérin's CO2 lecture: a service, a subscriber and a publisher, each a process of its own.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const here = (file) => join(import.meta.dirname, file);
const data = mkdtempSync(join(tmpdir(), 'casement-co2-'));
const children = [];

function start(file, args, stderr = 'inherit') {
  const child = fork(here(file), args, { stdio: ['ignore', 'inherit', stderr, 'ipc'] });
  const ended = once(child, 'close').then(([status]) => status);
  children.push({ child, ended });
  return { child, ended };
}

/** Waits for `work`, unless one of the three fails first. */
async function until(work) {
  const failures = children.map(async ({ ended }) => {
    if ((await ended) !== 0) throw new Error(`A process failed. The service said:\n${log}`);
    return work;
  });
  return Promise.race([...failures, work]);
}

let log = '';
try {
  const service = start(
    '../../dist/casement.js',
    ['run', '--config', here('site.json'), '--data', data],
    'pipe',
  );
  const url = await until(
    new Promise((resolve) => {
      service.child.stderr.on('data', (text) => {
        log += text;
        const [address] = /mqtt:\/\/[\d.]+:\d+(?=\D)/.exec(log) ?? [];
        if (address) resolve(address);
      });
    }),
  );
  const subscriber = start('subscriber.js', [url]);
  await until(once(subscriber.child, 'message'));
  const publisher = start('publisher.js', [url]);
  const statuses = await until(Promise.all([subscriber.ended, publisher.ended]));
  process.exitCode = statuses.every((status) => status === 0) ? 0 : 1;
} finally {
  for (const { child } of children) child.kill();
  await Promise.all(children.map(({ ended }) => ended));
  rmSync(data, { recursive: true, force: true });
}
