import { table } from '../../src/cli/terminal.ts';
import { HOUR_MS } from '../../src/time/clock.ts';
import { campus, installedKw } from './campus.ts';
import { type Limit, MONDAY_MS, runMonday, weather } from './monday.ts';

const PARTS = [0.7, 0.5, 0.35];
/** The meter adds up fractions of a kilowatt. */
const ROUNDING_KW = 1e-6;

const totalKw = [...campus().values()].reduce((sum, site) => sum + installedKw(site), 0);
const limits = PARTS.flatMap((part): Limit[] => [
  { key: 'limitKw', part },
  { key: 'shareKw', part },
]);
const rows = [['Limit', 'Peak kW', 'kWh', 'K·h cold', 'Worst K', 'ppm·h over']];
for (const limit of [undefined, ...limits]) {
  const { peakKw, kwh, coldKelvinHours, worstK, ppmHours } = await runMonday(limit);
  const limitKw = totalKw * (limit?.part ?? 1);
  const how = limit?.key === 'shareKw' ? 'as a fleet' : 'each alone';
  rows.push([
    limit ? `${limitKw.toFixed(1)} kW, ${how}` : 'None',
    peakKw.toFixed(1),
    kwh.toFixed(0),
    coldKelvinHours.toFixed(1),
    worstK.toFixed(1),
    ppmHours.toFixed(0),
  ]);
  if (peakKw > limitKw + ROUNDING_KW) process.exitCode = 1;
}
const outdoorC = weather.at(MONDAY_MS + 7 * HOUR_MS).temperatureC;
console.log(`${totalKw.toFixed(1)} kW installed. ${outdoorC.toFixed(1)} °C outdoors on Monday at 07:00.\n`);
console.log(table(rows).join('\n'));
if (process.exitCode) console.error('A limit was exceeded.');
