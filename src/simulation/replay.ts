import { roundTo } from '../common/numbers.ts';
import type { Site } from '../config/site.ts';
import type { Mode } from '../control/conditions.ts';
import { reasonText } from '../language/render.ts';
import type { Series } from '../recordings/read-recording.ts';
import { DAY_MS, isoTime } from '../time/clock.ts';
import type { VirtualClock } from '../time/virtual-clock.ts';
import { openFedGateway } from './fed-gateway.ts';
import type { CalendarReader } from './site-calendars.ts';
import { onWindowMove } from './virtual-gateway.ts';

/** The clock jumps over a longer gap, or one mistyped year would cost half a million cycles. */
const MAX_REPLAYED_GAP_MS = DAY_MS;
const ROWS_PER_PROGRESS = 10_000;

export interface Replay {
  /** It counts the rows with a CO2 value, which `co2` describes as recorded. */
  readings: number;
  first: string;
  last: string;
  co2: { min: number; mean: number; max: number };
  /** It counts the cycles that were run. */
  decisions: number;
  windowMoves: number;
  /** These count the cycles by what they decided. */
  cycles: Record<Mode | 'windowOpen' | 'heatingOn', number>;
  moves: { time: string; window: number | null; reason: string }[];
}

/** Feeds a recording to a site's only room. The loop is open: what the room decides does not change the air. */
export async function replay(
  site: Site,
  series: Series,
  onProgress?: (share: number) => void,
  calendars?: CalendarReader,
): Promise<Replay> {
  const { timesMs, co2Ppm, temperatureC } = series;
  const { gateway, clock, feed } = await openFedGateway(site, timesMs[0] ?? 0, { isOpenLoop: true });
  if (calendars) gateway.building.calendars.occurrences = calendars(timesMs[0] ?? 0, timesMs.at(-1) ?? 0);
  const [room] = gateway.roomNames;
  const moves: Replay['moves'] = [];
  const cycles = { auto: 0, fallback: 0, override: 0, safety: 0, windowOpen: 0, heatingOn: 0 };
  let decisions = 0;
  onWindowMove(gateway, (_, { wallMs, window, reason }) =>
    moves.push({ time: isoTime(wallMs), window, reason: reasonText(reason) }),
  );
  gateway.onCycle(({ rooms }) => {
    decisions += 1;
    for (const { state } of rooms) {
      cycles[state.mode] += 1;
      if (state.window) cycles.windowOpen += 1;
      if (state.heating) cycles.heatingOn += 1;
    }
  });

  gateway.start();
  await runThrough(clock, timesMs, (row) => {
    feed(room, { co2: co2Ppm[row], temperature: temperatureC[row] });
    if (row % ROWS_PER_PROGRESS === 0) onProgress?.(row / timesMs.length);
  });
  await gateway.close();
  return { ...describe(series), decisions, windowMoves: moves.length, cycles, moves };
}

/**
 * Takes the clock through `timesMs`, which are sorted. Each row comes after whatever else is due at its time.
 * Rows ride on timers, since an `advance` for each would wait for promises twice as often.
 */
function runThrough(
  clock: VirtualClock,
  timesMs: Series['timesMs'],
  onRow: (row: number) => void,
): Promise<void> {
  let row = 0;
  const gapMs = (): number => (timesMs[row] as number) - clock.wallMs();
  const takeRow = (): void => {
    onRow(row++);
    while (row < timesMs.length && gapMs() > MAX_REPLAYED_GAP_MS) {
      clock.stall(gapMs());
      onRow(row++);
    }
    if (row < timesMs.length) clock.after(gapMs(), queueRow);
  };
  const queueRow = (): void => void clock.after(0, takeRow);
  queueRow();
  return clock.advance((timesMs.at(-1) ?? 0) - clock.wallMs());
}

function describe({ timesMs, co2Ppm }: Series): Pick<Replay, 'readings' | 'first' | 'last' | 'co2'> {
  const values = co2Ppm.filter(Number.isFinite);
  return {
    readings: values.length,
    first: isoTime(timesMs[co2Ppm.findIndex(Number.isFinite)] ?? 0),
    last: isoTime(timesMs[co2Ppm.findLastIndex(Number.isFinite)] ?? 0),
    co2: {
      min: values.reduce((lowest, value) => Math.min(lowest, value)),
      mean: roundTo(values.reduce((sum, value) => sum + value) / values.length, 10),
      max: values.reduce((highest, value) => Math.max(highest, value)),
    },
  };
}
