import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { analyse, Net, parseModel, Registry, toDot, toPnml } from '../../src/lifecycle/index.ts';
import { mean, median, summary, Topology } from '../../src/oplets/index.ts';
import { type OpenStore, openStore } from '../../src/store/index.ts';
import { chainModel } from '../speed/command-inputs.ts';
import { amount, plainRow, type Row } from '../speed/table.ts';

/** The work at a scale of 1 or 10. */
type Case = (scale: number) => unknown;

const upTo = (count: number): number[] => Array.from({ length: count }, (_, index) => index);
const counter = { name: 'counter', initial: 0, step: (count: number) => ({ state: count + 1 }) };

async function onDisk(...runs: ((store: OpenStore) => unknown)[]): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'casement-bench-'));
  for (const run of runs) {
    const store = await openStore({ folder });
    await run(store);
    await store.close();
  }
  rmSync(folder, { recursive: true });
}

function onEntries(use: (readings: ReturnType<typeof filled>, count: number) => unknown): Case {
  return (scale) => onDisk((store) => use(filled(store, 5000 * scale), 5000 * scale));
}

function filled(store: OpenStore, count: number) {
  const readings = store.container<{ room: number; co2: number }>('readings');
  readings.writeAll(upTo(count).map((index) => ({ room: index % 120, co2: 400 + (index % 1000) })));
  return readings;
}

/** Resolves once the function that `start` is given has been told of `count` items. */
function until(count: number, start: (tell: (items?: number) => void) => unknown): Promise<void> {
  let left = count;
  return new Promise((resolve) =>
    start((items = 1) => {
      left -= items;
      if (left <= 0) resolve();
    }),
  );
}

const CASES: Record<string, Case> = {
  'Oplets: a sliding mean and median of 1,000 over 100,000 tuples'(scale) {
    const topology = new Topology();
    topology
      .fromIterable(upTo(100_000 * scale))
      .sliding(
        { count: 1000 * scale },
        summary((index: number) => Math.sin(index), { mean, median }),
      )
      .sink(() => {});
    return topology.run().finish();
  },
  'Oplets: batches of 1,000 keys, through a queue'(scale) {
    const topology = new Topology();
    topology
      .fromIterable(upTo(100_000 * scale))
      .isolate()
      .batch({ count: 10, key: (index) => index % (1000 * scale) }, summary(Number, { mean }))
      .sink(() => {});
    return topology.run().finish();
  },
  'Oplets: building and running 200 branches'(scale) {
    const topology = new Topology();
    const tuples = topology.fromIterable(upTo(100));
    for (const offset of upTo(200 * scale)) tuples.map((index) => index + offset).sink(() => {});
    return topology.run().finish();
  },
  'Life cycles: analysing and exporting a net of 19 places'(scale) {
    const net = new Net(parseModel({ name: 'Chain', ...chainModel(19 * scale) }));
    return [analyse(net), toDot(net), toPnml(net)];
  },
  'Life cycles: 1,000 items through a net, with a subscriber'(scale) {
    const model = parseModel({ name: 'Chain', ...chainModel(6) });
    const registry = new Registry().define(model, { mostItems: 10_000 });
    registry.subscribe({ system: 'Chain' }, () => {});
    for (const transition of Object.keys(model.transitions))
      for (const item of upTo(1000 * scale))
        registry.publish({ system: 'Chain', item: `i${item}`, transition });
  },
  'Store: 5,000 objects made, signalled and reopened': (scale) =>
    onDisk(
      (store) =>
        until(5000 * scale, (tell) => {
          const counters = store.define(counter, () => tell());
          for (const id of upTo(5000 * scale).map(String)) counters.create(id);
          for (const id of counters.ids()) counters.signal(id, 'count');
        }),
      (store) => {
        const counters = store.define(counter);
        return counters.ids().map((id) => counters.get(id));
      },
    ),
  'Store: 5,000 entries, queried and taken one by one': onEntries((readings) => {
    readings.read({ where: 'co2 > ? AND room < 60', parameters: [1000] });
    while (readings.size > 0) readings.take();
  }),
  'Store: 5,000 entries, polled in order of room': onEntries((readings, count) =>
    until(count, (tell) => readings.poll({ workers: 50, fifo: { key: 'room' } }, () => tell())),
  ),
  'Store: 5,000 entries, archived': onEntries((readings, count) =>
    until(count, (tell) => readings.archive({}, { write: async (entries) => tell(entries.length) })),
  ),
};

async function timeMs(work: Case, scale: number): Promise<string> {
  const startMs = performance.now();
  await work(scale);
  return amount(performance.now() - startMs, 'ms');
}

/** The libraries' calls on a usual input, and on ten times that. A first run of each is not counted. */
export async function run(): Promise<Row[]> {
  const rows = [];
  for (const [name, work] of Object.entries(CASES)) {
    await work(1);
    rows.push(plainRow(name, `${await timeMs(work, 1)}, ${await timeMs(work, 10)}`));
  }
  return rows;
}
