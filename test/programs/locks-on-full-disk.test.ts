import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Installation } from '../support/installation.ts';
import { withAlarm } from '../support/observer.ts';
import { eventually, freePort, outputOf } from '../support/processes.ts';
import { smallDisk } from '../support/small-disk.ts';

/** A service that has some history, on a disk that has since filled, along with its temporary folder. */
async function startAndFill(site = {}) {
  const installation = new Installation(site);
  const disk = await smallDisk(2 * 1024 * 1024);
  installation.data = join(disk.folder, 'data');
  const { service, observer } = await installation.startObserved();
  await observer.publish('sensors/lab', { co2: 777 });
  await observer.stateBecomes({ co2: 777 });
  await observer.nextRecord();
  const { time } = await observer.nextRecord();
  await observer.nextRecord();
  disk.fill();
  await observer.stateBecomes(withAlarm('storage-fault'));
  const ask = (...args) =>
    outputOf([...installation.command, ...args, '--data', installation.data], {
      env: { TMPDIR: disk.folder },
    });
  return { installation, disk, service, observer, ask, time };
}

test('a first lock on a full disk is acknowledged, and holds after a crash', async () => {
  const { installation, disk, service, ask } = await startAndFill();
  disk.fill();
  expect(await ask('lock', 'lab')).toContain('lab is locked');
  await service.end('SIGKILL');
  disk.fill();
  const { observer } = await installation.startObserved();
  await observer.stateBecomes({ locked: true });
  expect(await observer.command({ id: 1, window: 1 })).toMatchObject({
    ok: false,
    error: expect.stringContaining('locked'),
  });
});

test('history is readable on a full disk, with the service running, killed and started again', async () => {
  const port = await freePort();
  const { installation, disk, service, observer, ask, time } = await startAndFill({ web: { port } });
  const expectReadable = async () => {
    disk.fill();
    expect(JSON.parse(await ask('why', 'lab', time, '--json')).decision.co2).toBe(777);
    expect(await ask('export')).toContain('777');
    expect(JSON.parse(await ask('report', '--json')).rooms.lab.co2.max).toBe(777);
  };
  const get = async (path) => (await fetch(`http://127.0.0.1:${port}/api/${path}`)).json();

  await expectReadable();
  expect((await get('chart?room=lab&span=hour')).co2).toContain(777);
  expect((await get(`why?room=lab&at=${time}`)).decision.time).toBe(time);
  const { time: unsavedTime } = await observer.nextState();
  await eventually(() => expect(Date.now()).toBeGreaterThan(Date.parse(unsavedTime) + 3000));
  await expect(ask('why', 'lab', unsavedTime)).rejects.toThrow(/not saved yet.*full/);

  await service.end('SIGKILL');
  await expectReadable();
  await installation.startObserved();
  await expectReadable();
});
