import { expect, test } from 'vitest';
import { Disk } from '../disk.ts';
import { CALM, FRESH, OUTDOOR, startGateway } from '../room/rig.ts';

const site = { outdoor: OUTDOOR };
const FULL_CLOSE = ['close on', 'close off'];

/** The disk says that the window is shut, and it is wide open. */
async function crashAfterUnsavedOpening() {
  const disk = new Disk();
  const before = await startGateway({ disk, site });
  await before.run(2, { wall: FRESH, roof: CALM });
  disk.fault = 'failing';
  await expect(before.command({ window: 1 })).rejects.toThrow('a restart would lose it');
  await before.run(1);
  expect(before.switches).toEqual([...FULL_CLOSE, 'open on', 'open off']);
  disk.fault = undefined;
  return { disk, ...(await startGateway({ disk, site })) };
}

test('rain shuts a window whose opening the disk missed, and only once', async () => {
  const { run, switches } = await crashAfterUnsavedOpening();
  await run(2, { wall: FRESH, roof: CALM });
  expect(switches).toEqual([]);
  await run(5, { wall: FRESH, roof: { ...CALM, rain: true } });
  expect(switches).toEqual(FULL_CLOSE);
});

test('so do ten minutes in which no move was wanted', async () => {
  const { run, switches } = await crashAfterUnsavedOpening();
  await run(9, { wall: FRESH, roof: CALM });
  expect(switches).toEqual([]);
  await run(30, { wall: FRESH, roof: CALM });
  expect(switches).toEqual(FULL_CLOSE);
});

test('so does a disk that still takes no writes', async () => {
  const { disk, run, switches } = await crashAfterUnsavedOpening();
  disk.fault = 'failing';
  await run(5, { wall: FRESH, roof: CALM });
  expect(switches).toEqual(FULL_CLOSE);
});

test('a command that comes before the disk can be read does not make it forget earlier ids', async () => {
  const disk = new Disk();
  await (await startGateway({ disk })).command({ id: 'old', window: 1 });
  disk.fault = 'failing';
  const { command, run, state } = await startGateway({ disk });
  await expect(command({ id: 'new', window: 0.3 })).rejects.toThrow('a restart would lose it');
  disk.fault = undefined;
  await run(1);
  await command({ id: 'old', window: 1 });
  expect(state().window).toBe(0.3);
});
