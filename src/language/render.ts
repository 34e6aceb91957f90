import type { Alarm, Reason, Table } from './codes.ts';
import { ALARMS } from './english-alarms.ts';
import { REASONS } from './english-reasons.ts';

export function reasonText(reason: Reason): string {
  if ('text' in reason) return reason.text;
  return REASONS.sentence({
    cause: reason.cause && say(REASONS.causes, reason.cause),
    isChilled: reason.isChilled === true,
    window: reason.window && say(REASONS.window, reason.window),
    fan: reason.fan && say(REASONS.fan, reason.fan),
    heating: reason.heating && say(REASONS.heating, reason.heating),
    shade: reason.shade && say(REASONS.shade, reason.shade),
  });
}

export function alarmText(alarm: Alarm): string {
  return 'message' in alarm ? alarm.message : say(ALARMS, [alarm.code, ...alarm.values]);
}

/** A code that only a later release knows is shown as it is, so that its record does not stop an archive. */
function say(table: Table, [code, ...values]: readonly [string, ...unknown[]]): string {
  return table[code]?.(...(values as never[])) ?? [code, ...values].join(' ');
}
