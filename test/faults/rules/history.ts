import { isDeepStrictEqual } from 'node:util';
import type { Oracle } from '../oracle.ts';
import { ROOMS } from '../site.ts';

/** One token's whole way through the reading net. */
const WHOLE_PATH =
  /^location,(curation,filter,compress|reject),compute,window_(open|close|hold),heat_(plus|minus|hold),store$/;

const nameOf = ({ run, number }) => `${run}-${number}`;

/** Each cycle goes through the nets whole, then to the disk, and only then to the broker: once, and in order. */
export class History {
  hoursSealed = 0;
  /** By cycle, in the order first written. */
  private readonly committed = new Map<string, string>();
  private readonly received = Object.fromEntries(ROOMS.map((room) => [room, new Set<string>()]));
  private readonly lastNumbers = new Map<string, number>();
  private lastCycle;
  private markings = new Map<string, Record<string, number>>();

  constructor(private readonly oracle: Oracle) {}

  killed() {
    this.markings.clear();
  }

  cycleEnded(cycle) {
    const { oracle } = this;
    this.lastCycle = cycle;
    oracle.cycleIsUnsaved();
    oracle.insist(
      `${cycle.rooms.map(({ room }) => room)}` === `${ROOMS}`,
      'tokens are conserved',
      nameOf(cycle),
    );
    for (const { path } of cycle.rooms.flatMap((entry) => [entry, ...entry.changes]))
      oracle.insist(WHOLE_PATH.test(`${path}`), 'tokens are conserved', `${path}`);
  }

  /** In the segment net, an hour has one local copy and one replica from its compression on. */
  fired({ item, transition, inputs, outputs, marking }) {
    this.hoursSealed += Number(transition === 'seal');
    const counts = transition === 'seal' ? { [inputs[0].place]: 1 } : { ...this.markings.get(item) };
    for (const { place } of inputs) counts[place] = (counts[place] ?? 0) - 1;
    for (const { place } of outputs) counts[place] = (counts[place] ?? 0) + 1;
    this.markings.set(item, counts);
    const { local, sending = 0, settled = 0 } = counts;
    const isAsTold = Object.keys({ ...counts, ...marking }).every(
      (place) => (counts[place] ?? 0) === (marking[place] ?? 0),
    );
    const isWhole = transition === 'seal' || (local === 1 && sending + settled === 1);
    this.oracle.insist(
      isAsTold && isWhole,
      'tokens are conserved',
      `${transition} left ${JSON.stringify(marking)}`,
    );
  }

  written({ records }) {
    for (const { body } of records) {
      const expected = (this.lastNumbers.get(body.run) ?? 0) + 1;
      this.oracle.insist(
        body.number === expected,
        'history is whole',
        `${nameOf(body)} was saved as ${expected}`,
      );
      this.lastNumbers.set(body.run, body.number);
      this.committed.set(nameOf(body), JSON.stringify(body));
    }
  }

  published(room: string, { id }) {
    const name = id.slice(0, -room.length - 1);
    this.oracle.insist(this.committed.has(name), 'history is whole', `${id} was told before it was saved`);
    this.received[room].add(name);
  }

  /** Once the backlogs have had time to drain. */
  judgeWhole() {
    const insist = (isSo, detail) => this.oracle.insist(isSo, 'history is whole', detail);
    const stored = this.oracle.disk.file.read('cycle', 0, 100_000).map(({ body }) => body);
    const names = `${[...this.committed.keys()]}`;
    insist(`${stored.map(nameOf)}` === names, `the disk holds ${stored.map(nameOf)} of ${names}`);
    insist(
      stored.every((body) => isDeepStrictEqual(body, JSON.parse(this.committed.get(nameOf(body)) ?? '0'))),
      'a record changed',
    );
    insist(this.committed.has(nameOf(this.lastCycle)), 'the last cycle was not saved');
    for (const [room, received] of Object.entries(this.received))
      insist(`${[...received]}` === names, `the broker got ${[...received]} of ${room}'s ${names}`);
  }
}
