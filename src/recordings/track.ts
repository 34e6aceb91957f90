import { DAY_MS } from '../time/clock.ts';
import type { RowTime } from './time-reader.ts';

/** Columns of equal length, oldest first, with NaN where a row has no value. */
export interface Series {
  name: string;
  timesMs: Float64Array;
  co2Ppm: Float64Array;
  temperatureC: Float64Array;
  /** The name is known to be a room's, and not that of a logger that may have moved. */
  isRoom?: boolean | undefined;
  /** This is the highest value in a column of maxima, which may stand beside readings that are means. */
  hiddenPeakPpm?: number | undefined;
  /** Holds the outdoor temperatures of a file that has them. */
  outdoor?: Series | undefined;
}

interface Repeat extends RowTime {
  index: number;
}

const FIRST_CAPACITY = 512;
/** Growth is steep, since pages that are never written take no memory, while each outgrown copy does. */
const GROWTH = 8;

class Numbers {
  #values = new Float64Array(FIRST_CAPACITY);
  length = 0;

  push(value: number): void {
    if (this.length === this.#values.length) {
      const grown = new Float64Array(this.length * GROWTH);
      grown.set(this.#values);
      this.#values = grown;
    }
    this.#values[this.length++] = value;
  }

  view(): Float64Array {
    return this.#values.subarray(0, this.length);
  }
}

/** Holds the rows of one room, sensor or entity, gathered in the file's order. */
export class Track {
  readonly #timesMs = new Numbers();
  readonly #co2Ppm = new Numbers();
  readonly #temperatureC = new Numbers();
  readonly #repeatsByDay = new Map<number, Repeat[]>();
  readings = 0;
  #hiddenPeakPpm: number | undefined;

  get rows(): number {
    return this.#timesMs.length;
  }

  get co2Ppm(): Float64Array {
    return this.#co2Ppm.view();
  }

  add(time: RowTime, co2Ppm: number, temperatureC: number): void {
    if (time.repeatMs > 0) {
      const day = Math.floor(time.timeMs / DAY_MS);
      const repeats = this.#repeatsByDay.get(day) ?? [];
      repeats.push({ ...time, index: this.rows });
      this.#repeatsByDay.set(day, repeats);
    }
    this.#timesMs.push(time.timeMs);
    this.#co2Ppm.push(co2Ppm);
    this.#temperatureC.push(temperatureC);
    if (!Number.isNaN(co2Ppm)) this.readings++;
  }

  addMaximum(ppm: number): void {
    if (ppm > (this.#hiddenPeakPpm ?? 0)) this.#hiddenPeakPpm = ppm;
  }

  /** Returns the rows, still in the file's order, with each repeated hour told apart. */
  toSeries(name: string): Series {
    const timesMs = this.#timesMs.view();
    const newestFirst = countSteps(timesMs, -1) > countSteps(timesMs, 1);
    for (const repeats of this.#repeatsByDay.values()) {
      for (const { index, timeMs, repeatMs } of secondPass(newestFirst ? repeats.toReversed() : repeats)) {
        timesMs[index] = timeMs + repeatMs;
      }
    }
    return {
      name,
      timesMs,
      co2Ppm: this.#co2Ppm.view(),
      temperatureC: this.#temperatureC.view(),
      hiddenPeakPpm: this.#hiddenPeakPpm,
    };
  }
}

/** The second pass starts where the clock steps back. If it never does, it is the times written twice. */
function secondPass(oldestFirst: Repeat[]): Repeat[] {
  const stepsMs = oldestFirst.map(({ timeMs }, at) => timeMs - (oldestFirst[at - 1]?.timeMs ?? 0));
  const start = stepsMs.findIndex((stepMs) => stepMs < 0);
  return start >= 0 ? oldestFirst.slice(start) : oldestFirst.filter((_, at) => stepsMs[at] === 0);
}

/** Counts how often the time goes back (-1) or on (1) from one row to the next. */
export function countSteps(timesMs: Float64Array, direction: -1 | 1): number {
  let count = 0;
  let previousMs = Number.NaN;
  for (const timeMs of timesMs) {
    if (Math.sign(timeMs - previousMs) === direction) count++;
    previousMs = timeMs;
  }
  return count;
}

export function countRepeatedReadings({ timesMs, co2Ppm }: Series): number {
  let count = 0;
  let previousMs = Number.NaN;
  timesMs.forEach((timeMs, at) => {
    if (Number.isNaN(co2Ppm[at])) return;
    if (timeMs === previousMs) count++;
    previousMs = timeMs;
  });
  return count;
}

/** Puts the rows of several series into one, oldest first. */
export function concatenated(name: string, parts: Series[]): Series {
  const columnOf = (key: 'timesMs' | 'co2Ppm' | 'temperatureC'): Float64Array => {
    const column = new Float64Array(parts.reduce((length, part) => length + part[key].length, 0));
    let at = 0;
    for (const part of parts) {
      column.set(part[key], at);
      at += part[key].length;
    }
    return column;
  };
  const outdoors = parts.flatMap(({ outdoor }) => outdoor ?? []);
  const series = {
    name,
    timesMs: columnOf('timesMs'),
    co2Ppm: columnOf('co2Ppm'),
    temperatureC: columnOf('temperatureC'),
    hiddenPeakPpm: Math.max(...parts.map(({ hiddenPeakPpm = 0 }) => hiddenPeakPpm)),
    outdoor: outdoors.length > 0 ? concatenated(name, outdoors) : undefined,
  };
  if (countSteps(series.timesMs, -1) > 0) sortByTime(series);
  return series;
}

export function sortByTime({ timesMs, co2Ppm, temperatureC }: Series): void {
  const columns = [timesMs, co2Ppm, temperatureC];
  if (countSteps(timesMs, 1) === 0) {
    // Newest first is the usual case, and reversing needs no memory.
    for (const values of columns) values.reverse();
    return;
  }
  const order = new Uint32Array(timesMs.length).map((_, index) => index);
  order.sort((a, b) => (timesMs[a] as number) - (timesMs[b] as number));
  const unsorted = new Float64Array(order.length);
  for (const values of columns) {
    unsorted.set(values);
    order.forEach((from, to) => {
      values[to] = unsorted[from] as number;
    });
  }
}
