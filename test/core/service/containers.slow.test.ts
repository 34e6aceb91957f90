import { expect, test } from 'vitest';
import { CASEMENT, Installation } from '../../support/installation.ts';
import { ROOT } from '../../support/observer.ts';
import { eventually, Program } from '../../support/processes.ts';

async function feed(observer, command) {
  const results = () => observer.at('containers/meters/result');
  const answered = results().length;
  await observer.publish(`${ROOT}/containers/meters/set`, command);
  await eventually(() => expect(results()).toHaveLength(answered + 1));
  return results()[answered];
}

test('what a feeder was told is written outlives a kill, once, and is archived after a reload', async () => {
  const installation = new Installation({ containers: { meters: { mostEntries: 2 } } });
  const first = await installation.startObserved();
  for (const id of [1, 1, 2])
    expect(await feed(first.observer, { id, write: { id } })).toEqual({ id, ok: true });
  expect((await feed(first.observer, { id: 3, write: { id: 3 } })).error).toContain('is full');
  await first.service.end('SIGKILL');

  const { service, observer } = await installation.startObserved();
  expect(await feed(observer, { id: 2, write: { id: 2 } })).toEqual({ id: 2, ok: true });
  const notify = { high: { to: 'mqtt', kinds: ['write'], where: 'id > :n', parameters: { n: 2 } } };
  installation.configure({ containers: { meters: { notify, archive: { to: 'mqtt' } } } });
  service.child.kill('SIGHUP');
  await service.logged(/is reloaded/);
  for (let tries = 0; tries < 2; tries += 1) await feed(observer, { id: 3, write: { id: 3 } });
  await feed(observer, { id: 4, write: { id: 4 } });
  const idsAt = (path) => observer.at(`containers/meters/${path}`).map(({ value }) => value.id);
  await eventually(() =>
    expect([idsAt('archive'), idsAt('events/high')]).toEqual([
      [1, 2, 3, 4],
      [3, 4],
    ]),
  );
});

test('a refused write does not use up its id', async () => {
  const { observer } = await new Installation({ containers: { meters: { mostEntries: 1 } } }).startObserved();
  await feed(observer, { write: {} });
  for (let tries = 0; tries < 2; tries += 1)
    expect((await feed(observer, { id: 1, write: {} })).ok).toBe(false);
});

test('check finds a bad query', async () => {
  const { config } = new Installation({
    containers: { meters: { archive: { to: 'files', where: 'kWh >' } } },
  });
  const check = new Program([...CASEMENT, 'check', config]);
  expect(await check.exited).toBe(2);
  expect(check.stderr).toContain('containers.meters.archive is wrong');
});
