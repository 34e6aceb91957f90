import { deepStrictEqual } from 'node:assert';
import { filter, map, Observable, tap } from 'rxjs';
import { type Flow, Topology } from '../../src/oplets/index.ts';

const TUPLES = 50_000;
const PASSES = 8;
const WARM_UP_ROUNDS = 3;
const ROUNDS = 7;
const GOAL = 3;

type Take = (result: unknown) => void;
/** Pushes every tuple through a chain that is already running. */
type Pass = () => void;

interface Chain {
  name: string;
  oplets(take: Take): Pass;
  rxjs(take: Take): Pass;
}

/** Both sides take tuples from a callback, which is the cheapest source that either has. */
function chain<In>(
  name: string,
  tupleAt: (index: number) => In,
  asOplets: (source: Flow<In>) => Flow<unknown>,
  asRxjs: (source: Observable<In>) => Observable<unknown>,
): Chain {
  const tuples = Array.from({ length: TUPLES }, (_, index) => tupleAt(index));
  return {
    name,
    oplets(take) {
      let emit: (tuple: In) => void = () => {};
      const topology = new Topology();
      asOplets(
        topology.events((given) => {
          emit = given;
        }),
      ).sink(take);
      topology.run();
      return () => {
        for (let index = 0; index < TUPLES; index += 1) emit(tuples[index] as In);
      };
    },
    rxjs(take) {
      let observer: { next(tuple: In): void } = { next() {} };
      asRxjs(
        new Observable((given) => {
          observer = given;
        }),
      ).subscribe(take);
      return () => {
        for (let index = 0; index < TUPLES; index += 1) observer.next(tuples[index] as In);
      };
    },
  };
}

const noise = (index: number, below: number): number => (Math.imul(index, 0x9e37_79b1) >>> 8) % below;
const peeked = { checksum: 0 };

/** Each side has functions of its own, so that neither learns from the other's calls. */
const chains = (): Chain[] => [
  chain(
    'integers',
    (index) => noise(index, 1000),
    (source) =>
      source
        .map((n) => n + 1)
        .filter((n) => n % 10 !== 0)
        .map((n) => n * 3)
        .filter((n) => n > 60)
        .map((n) => n - 7),
    (source) =>
      source.pipe(
        map((n) => n + 1),
        filter((n) => n % 10 !== 0),
        map((n) => n * 3),
        filter((n) => n > 60),
        map((n) => n - 7),
      ),
  ),
  chain(
    'readings',
    (index) => ({
      room: `b${index % 12}`,
      co2: 200 + noise(index, 2000),
      fahrenheit: 60 + noise(index, 99) / 7,
    }),
    (source) =>
      source
        .filter(({ co2 }) => co2 >= 250)
        .map(({ room, co2, fahrenheit }) => ({ room, co2, celsius: (fahrenheit - 32) / 1.8 }))
        .peek(({ co2 }) => {
          peeked.checksum ^= co2;
        })
        .filter(({ celsius }) => celsius < 23)
        .map(({ room, co2, celsius }) => ({ room, celsius, isStuffy: co2 > 1000 })),
    (source) =>
      source.pipe(
        filter(({ co2 }) => co2 >= 250),
        map(({ room, co2, fahrenheit }) => ({ room, co2, celsius: (fahrenheit - 32) / 1.8 })),
        tap(({ co2 }) => {
          peeked.checksum ^= co2;
        }),
        filter(({ celsius }) => celsius < 23),
        map(({ room, co2, celsius }) => ({ room, celsius, isStuffy: co2 > 1000 })),
      ),
  ),
  chain(
    'pairs',
    (index): [number, number] => [index * 0.5, noise(index, 500) / 3],
    (source) =>
      source
        .filter(([, value]) => value > 5)
        .map((pair) => pair[1] * 1.02 + pair[0] / 1e6)
        .map((value) => Math.sqrt(value))
        .filter((value) => value < 12.5)
        .map((value) => Math.round(value * 100) / 100),
    (source) =>
      source.pipe(
        filter(([, value]) => value > 5),
        map((pair) => pair[1] * 1.02 + pair[0] / 1e6),
        map((value) => Math.sqrt(value)),
        filter((value) => value < 12.5),
        map((value) => Math.round(value * 100) / 100),
      ),
  ),
  chain(
    'topics',
    (index) => ({ topic: `${index % 9 === 0 ? '$SYS' : 'rooms'}/b${index % 40}`, bytes: noise(index, 300) }),
    (source) =>
      source
        .filter(({ bytes }) => bytes > 10)
        .map(({ topic }) => topic)
        .filter((topic) => topic[0] !== '$')
        .map((topic) => topic.slice(6))
        .filter((room) => room !== 'b13'),
    (source) =>
      source.pipe(
        filter(({ bytes }) => bytes > 10),
        map(({ topic }) => topic),
        filter((topic) => topic[0] !== '$'),
        map((topic) => topic.slice(6)),
        filter((room) => room !== 'b13'),
      ),
  ),
];

function outputOf(start: (take: Take) => Pass): unknown[] {
  const output: unknown[] = [];
  start((result) => output.push(result))();
  return output;
}

/** In CPU time, which other programs disturb less. */
function nanosecondsPerTuple(pass: Pass): number {
  const before = process.cpuUsage();
  for (let count = 0; count < PASSES; count += 1) pass();
  const { user, system } = process.cpuUsage(before);
  return (1000 * (user + system)) / (PASSES * TUPLES);
}

const medianOf = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] as number;

/** All chains take turns in one process, as they would in a program, so no shared call site sees only one. */
export async function run(): Promise<{ measure: string; figure: string; goal: string; isMet: boolean }[]> {
  const races = chains().map(({ name, oplets, rxjs }) => {
    // Results are kept, so that the compiler cannot leave out the work of making them.
    const last: { oplets?: unknown; rxjs?: unknown } = {};
    const passes = {
      oplets: oplets((result) => {
        last.oplets = result;
      }),
      rxjs: rxjs((result) => {
        last.rxjs = result;
      }),
    };
    return { name, oplets, rxjs, passes, last, opletsNs: [] as number[], rxjsNs: [] as number[] };
  });
  for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round += 1) {
    for (const { passes, opletsNs, rxjsNs } of races) {
      opletsNs.push(nanosecondsPerTuple(passes.oplets));
      rxjsNs.push(nanosecondsPerTuple(passes.rxjs));
    }
  }
  const results = races.map(({ name, oplets, rxjs, last, opletsNs, rxjsNs }) => {
    // After the timing, since V8 allocates more slowly at a place whose objects it has seen kept.
    deepStrictEqual(outputOf(oplets), outputOf(rxjs));
    deepStrictEqual(last.oplets, last.rxjs);
    const ours = medianOf(opletsNs.slice(WARM_UP_ROUNDS));
    return { name, millions: 1000 / ours, ratio: medianOf(rxjsNs.slice(WARM_UP_ROUNDS)) / ours };
  });
  const ratio = results.reduce((product, each) => product * each.ratio, 1) ** (1 / results.length);
  const details = results.map(
    (each) => `${each.name} ${each.ratio.toFixed(1)}× at ${Math.round(each.millions)} million tuples/s`,
  );
  return [
    {
      measure: `Five oplets against rxjs, geometric mean of ${results.length} chains`,
      figure: `${ratio.toFixed(1)}× (${details.join('; ')})`,
      goal: `${GOAL}× or more`,
      isMet: ratio >= GOAL,
    },
  ];
}
