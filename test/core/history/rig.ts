import { dirname } from 'node:path';
import { parseSite } from '../../../src/config/read-site.ts';
import { HistoryKeeper } from '../../../src/history/keeper.ts';
import { readCycles } from '../../../src/history/read-history.ts';
import { readRollUps } from '../../../src/history/read-roll-ups.ts';
import { Random } from '../../../src/simulation/random.ts';
import { cursorOf } from '../../../src/store/archive.ts';
import { Store } from '../../../src/store/store.ts';
import { HOUR_MS, MINUTE_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { Disk } from '../disk.ts';
import { MONDAY_NOON_MS, ROOM } from '../room/rig.ts';

export const ALL_TIME = { fromWallMs: -HOUR_MS, toWallMs: 2 ** 45 };
export const at = (hours: number) => MONDAY_NOON_MS + hours * HOUR_MS;

/** A store and its keeper on real SQLite, in virtual time, fed with made-up cycles. */
export async function startHistory({
  disk = new Disk(),
  options = {},
  wallMs = at(0),
  cycleMinutes = 30,
  rooms = ['b12'],
  diskRoom = undefined,
} = {}) {
  const clock = new VirtualClock(wallMs);
  const storage = disk.mount();
  const warnings: string[] = [];
  const log = { info() {}, warn: (message: string) => warnings.push(message) };
  const store = await Store.open({ storage, clock, log, maxWaitingRecords: 100_000 });
  const site = parseSite(
    JSON.stringify({ gateway: 'east', cycleSeconds: cycleMinutes * 60, rooms: { b12: ROOM } }),
    'site',
  );
  const upkeep = {
    ...storage.upkeep,
    survey: async () => ({ ...(await storage.upkeep.survey()), ...diskRoom }),
  };
  const keeper = new HistoryKeeper(
    { ...site, history: options },
    { dataFolder: dirname(disk.path), store, upkeep, clock, log },
  );
  const firings: string[] = [];
  keeper.registry.subscribe({}, ({ item, transition }) => firings.push(`${item} ${transition}`));
  const random = new Random(1);
  let number = 0;

  const append = (window = 0) => {
    const cycles = rooms.map((room) => {
      const co2 = Math.round(800 + 100 * random.normal());
      const state = {
        wallMs: clock.wallMs(),
        co2,
        temperature: 21,
        window,
        heating: null,
        reason: { cause: ['air', co2, 1000] },
        alarms: [],
      };
      return { room, state, path: [], changes: [] };
    });
    store.append({
      stream: 'cycle',
      wallMs: clock.wallMs(),
      body: { run: 'test', number: ++number, rooms: cycles },
    });
  };
  /** Records for some hours, with no upkeep meanwhile. */
  const record = async (hours: number) => {
    for (let minutes = 0; minutes < hours * 60; minutes += cycleMinutes) {
      append();
      clock.stall(cycleMinutes * MINUTE_MS);
    }
    await store.commit();
  };
  return {
    clock,
    disk,
    store,
    keeper,
    firings,
    warnings,
    append,
    record,
    history: storage.history,
    reload: (history, others = {}) => keeper.reconfigure({ ...site, ...others, history }),
    async run(hours: number) {
      await record(hours);
      await keeper.tend();
      await store.commit();
    },
    confirm: (sequence = store.lastSequence) => cursorOf(store, 'mqtt').set(sequence),
    all: (stream = 'cycle') => store.read(stream, 0, 1_000_000),
    rollUps: (range = ALL_TIME) => readRollUps(storage.history, 'b12', range),
    cycles: (range = ALL_TIME) => collect(readCycles(storage.history, range)),
    survey: storage.upkeep.survey,
    upkeep,
  };
}

export async function collect<Item>(items: AsyncIterable<Item>) {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}
