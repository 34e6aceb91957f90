import type { RoomAnswer } from '../answers.ts';
import { LANGUAGE, LOCALE, t } from './translate.ts';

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
  const format = formats.get(key) ?? new Intl.DateTimeFormat(LOCALE, { ...FORMS[form], timeZone });
  formats.set(key, format);
  return format.format(new Date(time));
}

export const UNKNOWN = '–';

const numberFormats = new Map<number | undefined, Intl.NumberFormat>();

/** English leaves readings ungrouped, as in 1850 ppm. */
export function numberText(value: number, decimals?: number): string {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const format =
    numberFormats.get(decimals) ??
    new Intl.NumberFormat(LOCALE, { ...digits, useGrouping: LANGUAGE !== 'en' });
  numberFormats.set(decimals, format);
  // A frost that rounds to nothing would read "-0".
  return format.format(Number(value.toFixed(decimals ?? 3)) === 0 ? 0 : value);
}

export function amount(value: number | null | undefined, unit: string, decimals = 0): string {
  return typeof value === 'number' ? `${numberText(value, decimals)}\u00a0${unit}` : UNKNOWN;
}

/** Keeps each number of a sentence on one line with its unit. */
export function unbroken(sentence: string): string {
  return sentence.replace(/(\d) (?=°C|%)/g, '$1\u00a0');
}

export function openingText(opening: number): string {
  return opening === 0 ? t('isShut') : t('percentOpen', { percent: amount(100 * opening, '%') });
}

export function shadeText(position: number): string {
  return position === 0
    ? t('isUp')
    : position === 1
      ? t('isDown')
      : t('percentDown', { percent: amount(100 * position, '%') });
}

export function levelText(level: number): string {
  return level === 0 ? t('off') : level === 1 ? t('on') : amount(100 * level, '%');
}

/** Says in a few words what a room's driven windows really do. It never gives a target as if it were a position. */
export function windowsText({ windows }: RoomAnswer): string | undefined {
  if (windows.length === 0) return undefined;
  if (windows.some(({ isStuck }) => isStuck)) return t('windowStuck');
  const direction = windows.find((pane) => pane.direction)?.direction;
  if (direction) return direction === 'open' ? t('windowOpening') : t('windowClosing');
  const widest = Math.max(...windows.map(({ position }) => position ?? 0));
  if (widest > 0) return t('windowOpen', { percent: amount(100 * widest, '%') });
  if (windows.every(({ position }) => position === 0)) return t('windowShut');
  if (windows.every(({ target }) => target === null)) return undefined;
  return windows.some(({ target }) => target) ? t('windowToldToOpen') : t('windowToldToShut');
}

/** Returns what the people in a room with a manual window should do now. */
export function adviceText({ advice, stale }: RoomAnswer): string | undefined {
  if (!advice || stale) return undefined;
  if (advice.action === 'open') return advice.followed ? t('keepTheWindowsOpen') : t('openTheWindows');
  return advice.followed ? t('keepTheWindowsShut') : t('shutTheWindows');
}
