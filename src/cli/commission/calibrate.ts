import { callService } from '../../rpc/client.ts';
import type { CalibrationRecord } from '../../rpc/service-requests.ts';
import { isoTime, MINUTE_MS } from '../../time/clock.ts';
import { printJson } from '../terminal.ts';

export function calibrationJson({ wallMs, referencePpm, readPpm, correctionPpm }: CalibrationRecord): object {
  return { time: isoTime(wallMs), referencePpm, readPpm, correctionPpm: correctionPpm ?? null };
}

export function describeCalibration({ wallMs, referencePpm, readPpm }: CalibrationRecord): string {
  return `calibrated on ${isoTime(wallMs).slice(0, 10)} to ${referencePpm} ppm, when it read ${Math.round(readPpm)}`;
}

export async function calibrate(
  place: string,
  sensor: string,
  options: { ppm: number; data: string; json?: boolean },
): Promise<void> {
  const record = await callService<CalibrationRecord>(
    options.data,
    { kind: 'calibrate', place, sensor, referencePpm: options.ppm },
    { waitMs: 2 * MINUTE_MS },
  );
  if (options.json) printJson(calibrationJson(record));
  else
    console.log(`${place}/${sensor} was ${describeCalibration(record)}. "casement status" keeps the record.`);
}
