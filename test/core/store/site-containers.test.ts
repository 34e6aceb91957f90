import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import * as v from 'valibot';
import { expect, test, vi } from 'vitest';
import { checkContainers, SiteContainers } from '../../../src/automation/containers.ts';
import { containersOptions } from '../../../src/config/container-options.ts';
import { mqttSink } from '../../../src/store/containers/mqtt-sink.ts';
import { Disk, tempFolder } from '../disk.ts';
import { start } from './rig.ts';

async function open(meters, disk = new Disk()) {
  const run = await start(disk.mount());
  const [dataFolder, sent] = [tempFolder(), []];
  const containers = new SiteContainers(v.parse(containersOptions, { meters }), {
    ...run,
    dataFolder,
    mqttSink: () => ({ write: async (items) => sent.push(...items.map(({ kind, id }) => `${kind} ${id}`)) }),
  });
  return { ...run, dataFolder, sent, feed: (json) => containers.command('meters', json) };
}

test('a feeder writes, updates and takes, at one commit each', async () => {
  const disk = new Disk();
  const { clock, feed, sent } = await open({ notify: { all: { to: 'mqtt' } } }, disk);
  for (const kWh of [1, 2]) await feed({ write: { kWh }, entry: 'hall' });
  await feed({ take: { kWh: 2 } });
  await clock.advance(0);
  expect([sent, disk.writes]).toEqual([['write hall', 'update hall', 'take hall'], 3]);
});

test('an archive to files holds what it selected', async () => {
  const { feed, dataFolder } = await open({ archive: { to: 'files', where: 'kWh > 1' } });
  for (const kWh of [1, 2]) await feed({ write: { kWh } });
  const path = join(dataFolder, 'containers/meters/archive-00000001.jsonl.gz');
  await vi.waitFor(
    () => expect(String(gunzipSync(readFileSync(path)))).toBe('{"id":"#2","sequence":2,"value":{"kWh":2}}\n'),
    10_000,
  );
});

test('feeders are refused until a late disk comes up', async () => {
  const disk = new Disk();
  disk.fault = 'failing';
  const { store, feed } = await open({}, disk);
  await expect(feed({ write: {} })).rejects.toThrow('not open: disk I/O error');
  disk.fault = undefined;
  await store.commit();
  await expect(feed({ write: {} })).resolves.toBeUndefined();
});

test.each([
  [{ kWh: 1 }, 'Give either'],
  [{ write: {}, take: {} }, 'Give either'],
  [{ write: [1] }, 'An entry is a JSON object'],
  [{ write: {}, entry: '' }, "An entry's id"],
  [{ take: null }, 'A template is an object'],
  [{ write: JSON.parse(`${'{"a":'.repeat(99)}1${'}'.repeat(99)}`) }, 'nested over 64'],
])('bad command %# is refused', async (json, message) => {
  await expect((await open({})).feed(json)).rejects.toThrow(message);
});

test('a bad query, name or topic is refused before anything runs', () => {
  const options = v.parse(containersOptions, {
    meters: { notify: { high: { to: 'mqtt', where: 'kWh >' } } },
  });
  expect(() => checkContainers(options)).toThrow('containers.meters.notify.high is wrong. The query needs');
  expect(() => v.parse(containersOptions, { '..': {} })).toThrow('letters, digits');
  expect(() => mqttSink({}, 'a/#')).toThrow('one exact MQTT topic');
});
