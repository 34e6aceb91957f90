import type { Alarm, Reason, Table } from './codes.ts';
import { ALARMS } from './english-alarms.ts';
import { PREFERENCES } from './english-preferences.ts';
import { REASONS } from './english-reasons.ts';
import { REFUSALS } from './english-refusals.ts';
import { spoken } from './spoken.ts';

export function reasonText(reason: Reason): string {
  if ('text' in reason) return reason.text;
  const tables = spoken.translation?.reasons ?? REASONS;
  return REASONS.sentence(
    {
      cause: reason.cause && say(tables.causes, reason.cause),
      isChilled: reason.isChilled === true,
      window: reason.window && say(tables.window, reason.window),
      fan: reason.fan && say(tables.fan, reason.fan),
      heating: reason.heating && say(tables.heating, reason.heating),
      shade: reason.shade && say(tables.shade, reason.shade),
    },
    spoken.translation?.grammar,
  );
}

export function alarmText(alarm: Alarm): string {
  return 'message' in alarm
    ? alarm.message
    : say(spoken.translation?.alarms ?? ALARMS, [alarm.code, ...alarm.values]);
}

/** Says how a room has adapted. */
export function preferencesText({
  heatOffsetK,
  draughtFactor,
}: {
  heatOffsetK: number;
  draughtFactor: number;
}): string {
  const words = spoken.translation?.preferences ?? PREFERENCES;
  return [
    heatOffsetK > 0 && words.warmer(heatOffsetK),
    heatOffsetK < 0 && words.cooler(-heatOffsetK),
    draughtFactor > 1 && words.airier(),
    draughtFactor < 1 && words.gentler(),
  ]
    .filter(Boolean)
    .join(' ');
}

export function refusals(): typeof REFUSALS {
  return spoken.translation?.refusals ?? REFUSALS;
}

/** A code that only a later release knows is shown as it is, so that its record does not stop an archive. */
function say(table: Table, [code, ...values]: readonly [string, ...unknown[]]): string {
  return table[code]?.(...(values as never[])) ?? [code, ...values].join(' ');
}
