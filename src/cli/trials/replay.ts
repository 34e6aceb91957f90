import { InputError } from '../../common/errors.ts';
import { suggest } from '../../common/options.ts';
import { parseSite, readSite } from '../../config/read-site.ts';
import { percent } from '../../control/conditions.ts';
import { quote } from '../../recordings/notes.ts';
import { type RecordingOptions, readRecording } from '../../recordings/read-recording.ts';
import { type Replay, replay } from '../../simulation/replay.ts';
import { openCalendars } from '../../simulation/site-calendars.ts';
import { Progress, printJson } from '../terminal.ts';

const MOVES_SHOWN = 20;
const SIMULATED = { driver: 'simulated' };
const DEFAULT_SITE = {
  rooms: { room: { sensors: { recording: SIMULATED }, window: SIMULATED, heating: SIMULATED } },
};

interface ReplayOptions extends Partial<RecordingOptions> {
  config?: string;
  room?: string;
  series?: string;
  json?: boolean;
}

export async function replayCommand(path: string, options: ReplayOptions): Promise<void> {
  const site =
    options.config === undefined
      ? parseSite(JSON.stringify(DEFAULT_SITE), 'default')
      : readSite(options.config);
  const [roomName, room] = choose('room', options.room, Object.entries(site.rooms));
  const timezone = options.timezone ?? site.timezone ?? new Intl.DateTimeFormat().resolvedOptions().timeZone;
  const { series: allSeries, notes } = await readRecording(path, { ...options, timezone });
  const [seriesName, series] = choose(
    'series',
    options.series,
    allSeries.map((each) => [each.name, each]),
  );
  if (options.series === undefined && allSeries.length > 1) {
    const others = allSeries.slice(1, 10).map(({ name }) => quote(name));
    notes.push(
      `Replayed ${quote(seriesName)}, which has most readings. --series can choose ${others.join(', ')}.`,
    );
  }

  const calendars = await openCalendars(site, (note) => notes.push(note));
  const progress = new Progress('Replaying');
  const result = await replay(
    { ...site, rooms: { [roomName]: room } },
    series,
    (share) => progress.show(share),
    calendars,
  );
  progress.end();
  if (options.json) printJson({ room: roomName, series: seriesName, ...result, notes });
  else console.log([...summary(result), ...notes.map((note) => `Note: ${note}`)].join('\n'));
}

function choose<Thing>(kind: string, name: string | undefined, entries: [string, Thing][]): [string, Thing] {
  const entry = entries.find(([each]) => name === undefined || each === name);
  if (entry) return entry;
  const names = entries.map(([each]) => each);
  throw new InputError(`There is no ${kind} "${name}". ${suggest(name ?? '', names)}`);
}

function summary({ readings, first, last, co2, decisions, cycles, moves }: Replay): string[] {
  const share = (count: number): string => percent(count / Math.max(1, decisions));
  const minute = (time: string): string => time.slice(0, 16).replace('T', ' ');
  return [
    `${readings} readings, from ${minute(first)} to ${minute(last)} UTC.`,
    `CO2 ran from ${Math.round(co2.min)} to ${Math.round(co2.max)} ppm, with a mean of ${co2.mean}.`,
    `In ${decisions} cycles the window was open for ${share(cycles.windowOpen)}, heat was wanted for ${share(cycles.heatingOn)}, and a reading was missing for ${share(cycles.fallback)}.`,
    `The window moved ${moves.length} times${moves.length > MOVES_SHOWN ? `. The first ${MOVES_SHOWN} (--json has all)` : ''}${moves.length > 0 ? ':' : '.'}`,
    ...moves.slice(0, MOVES_SHOWN).map(({ time, reason }) => `  ${minute(time)}  ${reason}`),
  ];
}
