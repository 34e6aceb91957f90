import { DateTime, type Zone } from 'luxon';
import { percent } from '../../control/conditions.ts';
import { isState } from '../../history/timeline.ts';
import type { ExplainedDecision, Explanation, NoRecord } from '../../history/why.ts';
import { preferencesText } from '../../language/render.ts';
import type { WordedState } from '../../room/room-state.ts';
import { table } from '../terminal.ts';

type ShowTime = (wallMs: number) => string;

export function whyText(
  room: string,
  atWallMs: number | undefined,
  explanation: Explanation,
  zone: Zone,
): string {
  const time: ShowTime = (wallMs) =>
    DateTime.fromMillis(wallMs, { zone, locale: 'en' }).toFormat('yyyy-MM-dd HH:mm:ss');
  const subject = atWallMs === undefined ? room : `${room} at ${time(atWallMs)}`;
  if ('missing' in explanation)
    return `There is no record of ${subject} (${zone.name}): ${cause(explanation, time)}.`;
  const heading =
    atWallMs !== undefined
      ? subject
      : explanation.isRunning
        ? `${room} now`
        : `The service is not running. The last record of ${room}`;
  const repeat = explanation.isRepeatedTime
    ? ['The clock was set back over this time. This is its last pass.']
    : [];
  return [`${heading} (${zone.name})`, ...repeat, ...table(rows(explanation, time), true)].join('\n');
}

function cause({ missing, previousWallMs = 0, nextWallMs }: NoRecord, time: ShowTime): string {
  switch (missing) {
    case 'future':
      return 'that is in the future';
    case 'no-history':
      return 'nothing has been recorded yet';
    case 'before-history':
      return `history begins at ${time(nextWallMs ?? 0)}`;
    case 'room-absent':
      return 'the service was not recording that room';
    case 'gap':
      return nextWallMs === undefined
        ? `history ends at ${time(previousWallMs)}`
        : `nothing was recorded from ${time(previousWallMs)} to ${time(nextWallMs)}. The service was down, or its clock jumped`;
  }
}

function rows(decided: ExplainedDecision, time: ShowTime): string[][] {
  const { decision, lastCycle } = decided;
  const level = (label: string, share: number | null): string[][] =>
    share === null ? [] : [[label, percent(share)]];
  const made = [
    ['Decided', time(decision.wallMs)],
    ['Reason', decision.reason],
    ...level('Window', decision.window),
    ...level('Heating', decision.heating),
    ...level('Fan', decision.fan ?? null),
    ...(decision.shade === undefined ? [] : [['Shade', `${percent(decision.shade)} down`]]),
  ];
  const moves = moveRows(decided, time);
  if (isState(decision)) return [...made, ...stateRows(decision, time), ...moves];
  if (!lastCycle) return [...made, ...moves];
  const note = `${time(lastCycle.wallMs)}. A change between cycles has no readings, so these are from then:`;
  return [...made, ...moves, ['Last cycle', note], ...stateRows(lastCycle, time)];
}

function stateRows(state: WordedState, time: ShowTime): string[][] {
  const { co2, temperature, humidity, mode, overrideUntilWallMs, heatUntilWallMs, alarms } = state;
  const { shadeUntilWallMs, boostUntilWallMs, airUnit, bypass } = state;
  const overrides = [
    ...(overrideUntilWallMs ? [`until ${time(overrideUntilWallMs)}`] : []),
    ...(heatUntilWallMs ? [`${state.heatToC} °C until ${time(heatUntilWallMs)}`] : []),
    ...(shadeUntilWallMs ? [`shade until ${time(shadeUntilWallMs)}`] : []),
    ...(boostUntilWallMs ? [`boost until ${time(boostUntilWallMs)}`] : []),
  ];
  const readings = [
    co2 === null ? 'no CO2' : `CO2 ${Math.round(co2)} ppm`,
    temperature === null ? 'no temperature' : `${temperature.toFixed(1)} °C`,
    ...(humidity === null ? [] : [`humidity ${Math.round(humidity)} %`]),
  ];
  return [
    ...(airUnit === undefined ? [] : [['Air unit', `${percent(airUnit)}${bypass ? ', bypass open' : ''}`]]),
    ['Readings', readings.join(', ')],
    ['Mode', mode],
    ['Override', overrides.join('; ') || 'none'],
    ...(state.preferences ? [['Adapted', preferencesText(state.preferences)]] : []),
    ...(alarms.length > 0 ? alarms.map(({ message }) => ['Alarm', message]) : [['Alarms', 'none']]),
  ];
}

function moveRows(
  { lastMove, unmovedSinceWallMs, searchFault }: ExplainedDecision,
  time: ShowTime,
): string[][] {
  if (lastMove) {
    const { decision, from, isAcrossRestart } = lastMove;
    const when = isAcrossRestart ? `around a restart, by ${time(decision.wallMs)}` : time(decision.wallMs);
    return [
      ['Last move', `${when}, from ${percent(from)} to ${percent(decision.window ?? 0)}`],
      ['', decision.reason],
    ];
  }
  if (unmovedSinceWallMs === undefined) return [];
  const since = `none since ${time(unmovedSinceWallMs)}, which is as far back as the search went`;
  return [['Last move', since], ...(searchFault ? [['', searchFault]] : [])];
}
