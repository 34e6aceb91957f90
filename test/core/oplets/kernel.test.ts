import { of, Subject, throwError } from 'rxjs';
import { expect, test } from 'vitest';
import { filter, fromObservable, map, merge, sink } from '../../../src/oplets/basic.ts';
import { Graph } from '../../../src/oplets/graph.ts';
import { Job } from '../../../src/oplets/job.ts';
import { slidingMedian } from '../../../src/oplets/median.ts';
import { Stream } from '../../../src/oplets/stream.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';

function start(graph) {
  const job = new Job(graph, new VirtualClock(), () => {});
  job.start();
  return job;
}

test('tuples pass through fan-in on the same call stack, from the very first', () => {
  const graph = new Graph();
  const seen = [];
  const left = Stream.of(graph, 'left', fromObservable(of(1, 2, 3))).pipe(
    'odd',
    filter((n) => n % 2 === 1),
  );
  const right = Stream.of(graph, 'right', fromObservable(of(10)));
  Stream.of(
    graph,
    'merge',
    merge(2, (n, port) => `${port}:${n}`),
    [left, right],
  ).pipe(
    'out',
    sink((t) => seen.push(t)),
  );
  start(graph);
  expect(seen.toSorted()).toEqual(['0:1', '0:3', '1:10']);
});

test("an oplet's exception costs one tuple, and is counted against it", () => {
  const graph = new Graph();
  const seen = [];
  Stream.of(graph, 'in', fromObservable(of('1', '{', '3')))
    .pipe('parse', map(JSON.parse))
    .pipe(
      'out',
      sink((t) => seen.push(t)),
    );
  Stream.of(graph, 'broken', fromObservable(throwError(() => new Error('gone'))));
  expect([...start(graph).errorCounts].toSorted()).toEqual([
    ['broken', 1],
    ['parse', 1],
  ]);
  expect(seen).toEqual([1, 3]);
});

test('stopping a job lets go of its sources', () => {
  const graph = new Graph();
  const source = new Subject();
  Stream.of(graph, 'in', fromObservable(source));
  const job = start(graph);
  expect(source.observed).toBe(true);
  job.stop();
  expect(source.observed).toBe(false);
});

test('a port takes one connection, and must exist', () => {
  const source = Stream.of(new Graph(), 'in', fromObservable(of(1)));
  const end = source.pipe(
    'out',
    sink(() => {}),
  );
  expect(() =>
    source.pipe(
      'again',
      sink(() => {}),
    ),
  ).toThrow('Output 0 of "in" is already connected');
  expect(() =>
    end.pipe(
      'beyond',
      sink(() => {}),
    ),
  ).toThrow('Output 0 of "out" does not exist');
});

test('a median of three drops a spike and follows a step', () => {
  expect([500, 510, 5000, 520, 900, 900].map(slidingMedian(3))).toEqual([500, 510, 510, 520, 900, 900]);
  expect([500, 510, 505, 5000, 515].map(slidingMedian(3))).toEqual([500, 510, 505, 510, 515]);
});
