import { InputError } from '../common/errors.ts';
import { MINUTE_MS } from '../time/clock.ts';

/** A reading exactly on an edge belongs to the band below it. */
export interface Co2Band {
  name: string;
  /** It is `null` for the last band. */
  upToPpm: number | null;
}

/** A standard's numbers, all as absolute ppm. */
export interface Standard {
  title: string;
  test: 'share-of-time' | 'daily-mean' | 'never-over';
  limitPpm: number;
  /** The last band's floor. */
  ceilingPpm: number;
  bands: Co2Band[];
  hasIcone?: boolean;
  /** The test in words. */
  rule: string;
  /** Numbers that no source was found to confirm. */
  unverified: string[];
}

export const ALLOWED_SHARE_OVER = 0.05;
export const MAX_OVER_CEILING_MS = 20 * MINUTE_MS;

function bandsOf(names: string[], edgesPpm: number[]): Pick<Standard, 'bands' | 'ceilingPpm'> {
  const bands = names.map((name, at) => ({ name, upToPpm: edgesPpm[at] ?? null }));
  return { bands, ceilingPpm: Math.max(...edgesPpm) };
}

function en16798(title: string, excessPpm: number[], outdoorPpm: number, unverified: string[]): Standard {
  const edgesPpm = excessPpm.map((ppm) => ppm + outdoorPpm);
  const [, limitPpm = 0] = edgesPpm;
  const allowance = `${ALLOWED_SHARE_OVER * 100} % of the time`;
  return {
    title,
    test: 'share-of-time',
    limitPpm,
    ...bandsOf(['Category I', 'Category II', 'Category III', 'Category IV'], edgesPpm),
    rule: `CO2 may be over ${limitPpm} ppm (${excessPpm[1]} over outdoor air, taken as ${outdoorPpm}) for ${allowance} at most.`,
    unverified: [...unverified, `The allowance of ${allowance}, which is Casement's own.`],
  };
}

function bb101(airing: string, limitPpm: number, ceilingPpm: number, unverified: string[]): Standard {
  return {
    title: `BB101 (2018), ${airing} ventilation`,
    test: 'daily-mean',
    limitPpm,
    ...bandsOf(['Within the daily mean', 'Over the daily mean', 'Over the ceiling'], [limitPpm, ceilingPpm]),
    rule: `Each day's mean from 09:00 to 16:00 must be under ${limitPpm} ppm, and CO2 may be over ${ceilingPpm} ppm for ${MAX_OVER_CEILING_MS / MINUTE_MS} minutes in a row at most.`,
    unverified,
  };
}

function neverOver(title: string, names: string[], limitPpm: number, ceilingPpm: number): Standard {
  return {
    title,
    test: 'never-over',
    limitPpm,
    ...bandsOf(names, [limitPpm, ceilingPpm]),
    rule: `CO2 must stay at or under ${limitPpm} ppm, and over ${ceilingPpm} ppm it needs action at once.`,
    unverified: [],
  };
}

const STANDARDS = {
  en16798: (outdoorPpm) => en16798('EN 16798-1, category II', [550, 800, 1350], outdoorPpm, []),
  'en16798-bedroom': (outdoorPpm) =>
    en16798('EN 16798-1, bedrooms, category II', [380, 550, 950], outdoorPpm, [
      'The bedroom limits of 380, 550 and 950 ppm over outdoor air.',
    ]),
  bb101: () => bb101('natural', 1500, 2000, []),
  'bb101-mechanical': () =>
    bb101('mechanical', 1000, 1500, ['The ceiling of 1500 ppm for mechanical ventilation.']),
  france: () => ({
    ...neverOver('France, order of 27 December 2022', ['Satisfactory', 'Action', 'Prompt action'], 800, 1500),
    hasIcone: true,
    unverified: ["ICONE's bands of 800 and 1500 ppm. The 2012 decree has 1000 and 1700."],
  }),
  uba: () => neverOver('UBA guide values', ['Harmless', 'Elevated', 'Unacceptable'], 1000, 2000),
} satisfies Record<string, (outdoorPpm: number) => Standard>;

export function standardNamed(typed: string, outdoorPpm: number): Standard {
  const lettersOf = (name: string): string => name.toLowerCase().replace(/(?<=16798)-1|[\s_-]/g, '');
  const found = Object.entries(STANDARDS).find(([name]) => lettersOf(name) === lettersOf(typed));
  if (found) return found[1](outdoorPpm);
  throw new InputError(`There is no standard "${typed}". Use one of: ${Object.keys(STANDARDS).join(', ')}.`);
}

/** Gives a band's range, such as "800–1500". */
export function rangeOfBand(bands: Co2Band[], at: number): string {
  const [fromPpm, upToPpm] = [bands[at - 1]?.upToPpm, bands[at]?.upToPpm];
  if (!upToPpm) return `>${fromPpm}`;
  return fromPpm ? `${fromPpm}–${upToPpm}` : `≤${upToPpm}`;
}
