import { deepStrictEqual } from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { assign, createActor, createMachine } from 'xstate';
import { type OpenOptions, openStore, type StateClass } from '../../src/store/index.ts';

const OBJECTS = 1000;
const EVENTS = 200_000;
const ROUNDS = 5;
/** Seven does not divide the number of objects, so each object meets every event. */
const SCRIPT = ['open', 'arrived', 'open', 'close', 'arrived', 'close', 'open'] as const;

type Event = { type: (typeof SCRIPT)[number] };
type Window = { phase: string; moves: number };
type Row = { measure: string; figure: string; goal: string; isMet: boolean };
type Trial = () => Promise<{ ms: number; windows: Window[] }>;

const events = SCRIPT.map((type) => ({ type }));
const eventAt = (index: number): Event => events[index % events.length] as Event;

const windowClass: StateClass<Window, Event> = {
  name: 'window',
  initial: { phase: 'shut', moves: 0 },
  step({ phase, moves }, { type }) {
    if (phase === 'shut' && type === 'open') return { state: { phase: 'opening', moves: moves + 1 } };
    if (phase === 'opening' && type === 'arrived') return { state: { phase: 'open', moves } };
    if (phase === 'open' && type === 'close') return { state: { phase: 'closing', moves: moves + 1 } };
    if (phase === 'closing' && type === 'arrived') return { state: { phase: 'shut', moves } };
    return undefined;
  },
};

const windowMachine = createMachine(
  {
    types: {} as { context: { moves: number }; events: Event },
    context: { moves: 0 },
    initial: 'shut',
    states: {
      shut: { on: { open: { target: 'opening', actions: 'countMove' } } },
      opening: { on: { arrived: 'open' } },
      open: { on: { close: { target: 'closing', actions: 'countMove' } } },
      closing: { on: { arrived: 'shut' } },
    },
  },
  { actions: { countMove: assign({ moves: ({ context }) => context.moves + 1 }) } },
);

const onXState: Trial = async () => {
  const actors = Array.from({ length: OBJECTS }, () => createActor(windowMachine).start());
  const startMs = performance.now();
  for (let index = 0; index < EVENTS; index += 1) actors[index % OBJECTS]?.send(eventAt(index));
  const ms = performance.now() - startMs;
  const snapshots = actors.map((actor) => actor.getSnapshot());
  return { ms, windows: snapshots.map(({ value, context }) => ({ phase: String(value), ...context })) };
};

/** Waits for a commit after each batch. Opening and closing are not timed, which favours `memory`. */
function onStore(mode: OpenOptions['mode'], batchSize: number, way: 'send' | 'signal'): Trial {
  return async () => {
    const folder = mkdtempSync(join(tmpdir(), 'casement-bench-'));
    const store = await openStore({ mode, folder });
    try {
      const windows = store.define(windowClass);
      const ids = Array.from({ length: OBJECTS }, (_, id) => String(id));
      const objects = ids.map((id) => windows.create(id));
      let onDrained = (): void => {};
      const marker = store.define({ name: 'marker', initial: 0, step: () => ({ state: 0 }) }, () =>
        onDrained(),
      );
      marker.create('last');
      await store.commit();
      const startMs = performance.now();
      for (let first = 0; first < EVENTS; first += batchSize) {
        for (let index = first; index < first + batchSize; index += 1) {
          if (way === 'send') objects[index % OBJECTS]?.send(eventAt(index));
          else windows.signal(ids[index % OBJECTS] as string, eventAt(index));
        }
        if (way === 'signal') {
          await new Promise<void>((resolve) => {
            onDrained = resolve;
            marker.signal('last', 0);
          });
        }
        await store.commit();
      }
      return { ms: performance.now() - startMs, windows: objects.map(({ state }) => state) };
    } finally {
      await store.close();
      rmSync(folder, { recursive: true });
    }
  };
}

/** Median events per second of two trials that take turns, and must end in the same state. */
async function race(first: Trial, second: Trial): Promise<[number, number]> {
  const rounds: [number, number][] = [];
  for (let round = 0; round < ROUNDS; round += 1) {
    const [a, b] = [await first(), await second()];
    deepStrictEqual(a.windows, b.windows);
    rounds.push([a.ms, b.ms]);
  }
  const rate = (side: 0 | 1): number =>
    (1000 * EVENTS) / (rounds.map((round) => round[side]).sort((a, b) => a - b)[ROUNDS >> 1] as number);
  return [rate(0), rate(1)];
}

function figureOf([a, b]: [number, number]): string {
  return `${(a / b).toFixed(1)}× (${(a / 1e6).toFixed(2)} against ${(b / 1e6).toFixed(2)} million events/s)`;
}

export async function run(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const way of ['send', 'signal'] as const) {
    const rates = await race(onStore('volatile', 10_000, way), onXState);
    const measure = `Volatile state objects against XState, by ${way}`;
    rows.push({ measure, figure: figureOf(rates), goal: '2× or more', isMet: rates[0] >= 2 * rates[1] });
  }
  for (const batchSize of [1000, 10_000]) {
    const rates = await race(onStore('memory', batchSize, 'send'), onStore('file', batchSize, 'send'));
    const measure = `Mode memory against file, batches of ${batchSize} events over ${OBJECTS} objects`;
    rows.push({ measure, figure: figureOf(rates), goal: '5× or less', isMet: rates[0] <= 5 * rates[1] });
  }
  return rows;
}
