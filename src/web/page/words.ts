import type { RoomAnswer } from '../answers.ts';

const FORMS = {
  clock: { hour: '2-digit', minute: '2-digit' },
  moment: { weekday: 'short', day: 'numeric', month: 'short', hour: '2-digit', minute: '2-digit' },
  day: { day: 'numeric', month: 'short' },
  date: { day: 'numeric', month: 'short', year: 'numeric' },
  month: { month: 'short' },
} satisfies Record<string, Intl.DateTimeFormatOptions>;

const formats = new Map<string, Intl.DateTimeFormat>();

/** In the building's zone, wherever the reader is. */
export function timeText(time: string | number, timeZone: string, form: keyof typeof FORMS): string {
  const key = `${form} ${timeZone}`;
  const format = formats.get(key) ?? new Intl.DateTimeFormat('en-GB', { ...FORMS[form], timeZone });
  formats.set(key, format);
  return format.format(new Date(time));
}

export const UNKNOWN = '–';

export function amount(value: number | null | undefined, unit: string, decimals = 0): string {
  return typeof value === 'number' ? `${value.toFixed(decimals)}\u00a0${unit}` : UNKNOWN;
}

/** Keeps each number of a sentence on one line with its unit. */
export function unbroken(sentence: string): string {
  return sentence.replace(/(\d) (?=°C|%)/g, '$1\u00a0');
}

export function openingText(opening: number): string {
  return opening === 0 ? 'Shut' : `${amount(100 * opening, '%')} open`;
}

export function shadeText(position: number): string {
  return position === 0 ? 'Up' : position === 1 ? 'Down' : `${amount(100 * position, '%')} down`;
}

export function levelText(level: number): string {
  return level === 0 ? 'Off' : level === 1 ? 'On' : amount(100 * level, '%');
}

/** Says in a few words what a room's driven windows really do. It never gives a target as if it were a position. */
export function windowsText({ windows }: RoomAnswer): string | undefined {
  if (windows.length === 0) return undefined;
  if (windows.some(({ isStuck }) => isStuck)) return 'Window stuck';
  const direction = windows.find((pane) => pane.direction)?.direction;
  if (direction) return direction === 'open' ? 'Window opening' : 'Window closing';
  const widest = Math.max(...windows.map(({ position }) => position ?? 0));
  if (widest > 0) return `Window ${amount(100 * widest, '%')} open`;
  if (windows.every(({ position }) => position === 0)) return 'Window shut';
  if (windows.every(({ target }) => target === null)) return undefined;
  return windows.some(({ target }) => target) ? 'Window told to open' : 'Window told to shut';
}

/** Returns what the people in a room with a manual window should do now. */
export function adviceText({ advice, stale }: RoomAnswer): string | undefined {
  if (!advice || stale) return undefined;
  if (advice.action === 'open') return advice.followed ? 'Keep the windows open' : 'Open the windows';
  return advice.followed ? 'Keep the windows shut' : 'Shut the windows';
}
