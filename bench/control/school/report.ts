import { table } from '../../../src/cli/terminal.ts';
import { DAY_MINUTES } from '../occupancy.ts';
import type { School } from './building.ts';
import type { SchoolWatcher } from './plant.ts';
import { type SchoolScores, schoolCost, sumSchoolScores } from './scores.ts';

const MEASURES: { key: keyof SchoolScores; heading: string; goal: string; digits?: number }[] = [
  { key: 'ppmHours', heading: 'ppm·h', goal: '0.25' },
  { key: 'coldKelvinHours', heading: 'cold K·h', goal: '0.25', digits: 1 },
  { key: 'hotKelvinHours', heading: 'hot K·h', goal: '0.85' },
  { key: 'kwh', heading: 'kWh', goal: '0.9' },
  { key: 'moves', heading: 'moves', goal: '0.5' },
  { key: 'rainLitres', heading: 'litres', goal: '0.7', digits: 1 },
  { key: 'shadeHours', heading: 'blind h', goal: '1' },
  { key: 'peakPpm', heading: 'peak ppm', goal: '1500 ppm' },
  { key: 'fanKwh', heading: 'fan kWh', goal: '' },
  { key: 'complaints', heading: 'shut by hand', goal: '' },
];
const HEADINGS = ['', ...MEASURES.map(({ heading }) => heading), 'cost'];

/** One room under both controllers. */
export interface RoomResult {
  school: School;
  room: School['rooms'][number];
  rival: SchoolScores;
  casement: SchoolScores;
}

/** The ways to split the scores. Each names the group of a room. */
export const SPLITS: Record<string, (result: RoomResult) => string> = {
  week: ({ school }) => school.week,
  seed: ({ school }) => `${school.seed} ${school.week} ${school.place.name}`,
  room: ({ school, room }) => `${school.seed}:${room.brief.name}`,
  use: ({ room: { brief } }) => `${brief.use}, ${brief.hasUnit ? 'unit' : 'no unit'}`,
  window: ({ room }) => room.brief.windowKind,
  forecast: ({ school }) => (school.forecasts.length > 0 ? 'forecast' : 'no forecast'),
};

function rowsOf(label: string, results: RoomResult[]): string[][] {
  const figures = (controller: 'rival' | 'casement'): number[] => {
    const total = sumSchoolScores(results.map((result) => result[controller]));
    return [...MEASURES.map(({ key }) => total[key]), schoolCost(total)];
  };
  const cells = (values: number[]): string[] =>
    values.map((value, index) => value.toFixed(MEASURES[index]?.digits));
  const [rival, casement] = [figures('rival'), figures('casement')];
  return [
    [`${label}Rival`, ...cells(rival)],
    [`${label}Casement`, ...cells(casement)],
    [
      `${label}Ratio`,
      ...rival.map((theirs, index) => (theirs < 0.05 ? '-' : ((casement[index] ?? 0) / theirs).toFixed(2))),
    ],
  ];
}

export function describeRoom({ school, room }: Pick<RoomResult, 'school' | 'room'>): string {
  const { name, volumeM3, comfort, windowKind, facingDegrees, hasShade, hasUnit, nightCooling } = room.brief;
  return [
    `${school.seed}:${name}, a ${school.week} week in ${school.place.name}`,
    `${volumeM3} m³, limits of ${comfort.co2Ppm} ppm and ${comfort.heatToC} °C`,
    `${windowKind}, facing ${facingDegrees}°, nightCooling ${nightCooling}`,
    `${hasShade ? 'a' : 'no'} blind, ${hasUnit ? 'a' : 'no'} unit, ${school.forecasts.length > 0 ? 'a' : 'no'} forecast`,
    `a reading every ${room.sensors.everyMinutes} min`,
  ].join('; ');
}

export function schoolReport(results: RoomResult[], splits: string[]): string[] {
  const most = (measure: (result: RoomResult) => number): RoomResult =>
    results.reduce((a, b) => (measure(b) > measure(a) ? b : a));
  const loss = ({ casement, rival }: RoomResult): number => schoolCost(casement) - schoolCost(rival);
  const worst = most(loss);
  const splitTables = splits.flatMap((split) => {
    const labels = results.map((result) => SPLITS[split]?.(result));
    const rows = [...new Set(labels)].flatMap((label) =>
      rowsOf(
        `${label}: `,
        results.filter((_, index) => labels[index] === label),
      ),
    );
    return ['', ...table([HEADINGS, ...rows])];
  });
  return [
    ...table([
      HEADINGS,
      ...rowsOf('', results),
      ['Goal', ...MEASURES.map(({ goal }) => goal)],
      ...rowsOf('Worst room: ', [worst]).slice(0, 2),
    ]),
    `Casement costs less than the rival in ${results.filter((result) => loss(result) < 0).length} of ${results.length} rooms.`,
    `The worst is ${describeRoom(worst)}.`,
    `Casement's peak is in ${describeRoom(most(({ casement }) => casement.peakPpm))}.`,
    ...splitTables,
  ];
}

/** Prints a room's true state and its outputs at each minute, with tabs between. Day 7 is the first that is scored. */
export function traceRoom(index: number, day: number | undefined): SchoolWatcher {
  console.log(
    'day time people ppm inC outC wind windward rain wallSun window shade heat unit bypass note'.replaceAll(
      ' ',
      '\t',
    ),
  );
  return ({ minute, rooms, school: { sky } }, { rooms: outputs, unit }, reasons) => {
    const today = Math.floor(minute / DAY_MINUTES);
    const [played, output] = [rooms[index], outputs[index]];
    if (!played || !output || (day !== undefined && today !== day)) return;
    const { room, model, isComplaining } = played;
    const cells = [
      today,
      new Date(minute * 60_000).toISOString().slice(11, 16),
      room.people[minute]?.toFixed(),
      model.co2Ppm.toFixed(),
      model.temperatureC.toFixed(1),
      ...[sky.temperatureC, sky.windMetresPerSecond, room.wall.windward, sky.rainMmPerHour].map((series) =>
        series[minute]?.toFixed(1),
      ),
      room.wall.sunWattsPerM2[minute]?.toFixed(),
      output.window.toFixed(2),
      output.shade,
      output.heating,
      ...(room.brief.hasUnit ? [unit.speed.toFixed(2), Number(unit.bypass)] : ['-', '-']),
      `${isComplaining ? 'DRAUGHT ' : ''}${reasons?.[index] ?? ''}`,
    ];
    console.log(cells.join('\t'));
  };
}
