import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { InputError } from '../../../src/common/errors.ts';
import { type RecordingOptions, readRecording } from '../../../src/recordings/read-recording.ts';
import { isoTime } from '../../../src/time/clock.ts';

interface PlainSeries {
  name: string;
  times: string[];
  co2Ppm: number[];
  temperatureC: number[];
}

type Contents = string | Buffer;

export async function fileWith(contents: Contents): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'casement-recording-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const path = join(folder, 'recording.csv');
  await writeFile(path, contents);
  return path;
}

/** Reads a file of these contents, in UTC unless told otherwise. The first series is spread into the result. */
export async function read(
  contents: Contents,
  options: Partial<RecordingOptions> = {},
): Promise<PlainSeries & { series: PlainSeries[]; notes: string }> {
  const recording = await readRecording(await fileWith(contents), { timezone: 'UTC', ...options });
  const series = recording.series.map(({ name, timesMs, co2Ppm, temperatureC }) => ({
    name,
    times: Array.from(timesMs, (timeMs) => isoTime(timeMs).replace(/(:00)?\.000Z$/, '')),
    co2Ppm: [...co2Ppm],
    temperatureC: [...temperatureC],
  }));
  return { ...(series[0] as PlainSeries), series, notes: recording.notes.join('\n') };
}

/** The message of the `InputError` that must end this reading. */
export async function refusal(reading: Promise<unknown>): Promise<string> {
  const outcome = await reading.catch((error: unknown) => error);
  expect(outcome).toBeInstanceOf(InputError);
  return (outcome as InputError).message;
}

export function lines(...rows: string[]): string {
  return `${rows.join('\n')}\n`;
}
