import * as v from 'valibot';
import { flag, numberIn, optional, section } from '../common/options.ts';

export const comfortOptions = v.pipe(
  section({
    co2Ppm: optional('CO2 should stay under this while in use.', numberIn(600, 5000), 1000),
    heatToC: optional('The lowest temperature while in use.', numberIn(5, 30), 20),
    coolAboveC: optional('The highest temperature while in use.', numberIn(10, 50), 26),
    humidityPercent: optional('Air the room above this. Absent: no limit.', numberIn(30, 100)),
    setbackC: optional('The lowest temperature at other times; 15 unless heatToC is lower.', numberIn(0, 30)),
  }),
  // The spread comes last, or V8 would give each room's limits a shape of their own and slow every decision.
  v.transform(({ setbackC, ...rest }) => ({ setbackC: setbackC ?? Math.min(15, rest.heatToC), ...rest })),
  v.check(
    ({ heatToC, coolAboveC }) => coolAboveC >= heatToC + 1,
    'needs coolAboveC at least 1 above heatToC, or the window would fight the heating',
  ),
  v.check(({ heatToC, setbackC }) => setbackC <= heatToC, 'needs setbackC no higher than heatToC'),
);

export const safetyOptions = section({
  windMetresPerSecond: optional('Windows shut in wind above this.', numberIn(1, 40), 10),
  holdMinutes: optional('Rain and wind count for this long after they end.', numberIn(0, 240), 10),
  iceLockout: optional('Keep windows shut after rain near freezing.', flag, false),
  outdoorPm25: optional('Rooms air less while outdoor PM2.5 is above this, in µg/m³.', numberIn(5, 1000), 35),
  frostC: optional('Below this a room heats fully, and only airs briefly.', numberIn(2, 15), 7),
});

export type Comfort = v.InferOutput<typeof comfortOptions>;
export type Safety = v.InferOutput<typeof safetyOptions>;
