import type { Gateway } from '../../gateway/gateway.ts';
import type { Link } from '../../service/link.ts';
import type { SiteWeather } from '../../simulation/weather.ts';
import { roomCells } from '../describe-sample.ts';
import { table, wrap } from '../terminal.ts';

/** Where the table cannot be redrawn in place, it is printed again this often. */
const REPRINT_MS = 5000;
const DEFAULT_COLUMNS = 80;
const DEFAULT_ROWS = 24;

const TIME_FORMAT = new Intl.DateTimeFormat('en-GB', {
  timeZone: 'UTC',
  weekday: 'long',
  hour: '2-digit',
  minute: '2-digit',
});

export class DemoScreen {
  private drawnLines = 0;
  private reprintAtMs = 0;

  constructor(
    private readonly gateway: Gateway,
    { topics, embeddedPort }: Link,
    speed: number,
  ) {
    const broker = `-h 127.0.0.1 -p ${embeddedPort}`;
    const set = topics.room(gateway.roomNames[0] ?? '', 'set');
    console.log(`A simulated school, at ${speed} times real speed. Ctrl-C stops it.`);
    console.log(`Its broker is at mqtt://127.0.0.1:${embeddedPort}. To watch, and to open a window:`);
    console.log(`  mosquitto_sub ${broker} -t '${topics.root}/#' -v`);
    console.log(`  mosquitto_pub ${broker} -t ${set} \\\n    -m '{"window":1,"minutes":20}'`);
  }

  draw(localMs: number, weather: SiteWeather): void {
    const { stdout } = process;
    if (stdout.isTTY) {
      // Wrapping is off meanwhile, since a wrapped line would spoil the count of lines to go back over.
      const back = this.drawnLines > 0 ? `\x1b[${this.drawnLines}F` : '';
      // The cursor cannot go back over lines that have scrolled away. A terminal may not tell its size.
      const lines = this.lines(localMs, weather, stdout.columns || DEFAULT_COLUMNS).slice(
        0,
        (stdout.rows || DEFAULT_ROWS) - 1,
      );
      stdout.write(`\x1b[?7l${back}${lines.map((line) => `\x1b[K${line}\n`).join('')}\x1b[J\x1b[?7h`);
      this.drawnLines = lines.length;
    } else if (performance.now() >= this.reprintAtMs) {
      this.reprintAtMs = performance.now() + REPRINT_MS;
      console.log(this.lines(localMs, weather, Number.POSITIVE_INFINITY).join('\n'));
    }
  }

  private lines(
    localMs: number,
    { temperatureC, windMetresPerSecond, windFromDegrees, isRaining }: SiteWeather,
    columns: number,
  ): string[] {
    const rooms = Object.entries(this.gateway.states).map(([name, state]) => ({ name, ...state }));
    const rows = rooms.map((room) => [
      room.name,
      ...roomCells(room, room.window, room.heating, room.fan ?? null, room.shade ?? null),
      room.mode,
    ]);
    const from = windFromDegrees === undefined ? '' : ` from ${Math.round(windFromDegrees)}°`;
    const outdoors = `${temperatureC.toFixed(1)} °C, wind ${windMetresPerSecond.toFixed(1)} m/s${from}, ${isRaining ? 'rain' : 'dry'}`;
    const reasonColumns = columns - Math.max(...rooms.map(({ name }) => `${name}  `.length));
    const reasons = rooms.flatMap(({ name, reason }) =>
      wrap(reason, reasonColumns).map((line, index) => [index === 0 ? name : '', line]),
    );
    return [
      '',
      `${TIME_FORMAT.format(localMs)}. Outdoors: ${outdoors}.`,
      '',
      ...table([['Room', 'CO2 ppm', '°C', 'Window', 'Heating', 'Fan', 'Shade', 'Mode'], ...rows], true),
      '',
      ...table(reasons, true),
    ];
  }
}
