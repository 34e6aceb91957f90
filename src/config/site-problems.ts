import { withLimits } from '../control/options.ts';
import type { Problem } from './problem.ts';
import type { Site } from './site.ts';

/** Finds parts of a valid site that do not fit each other. */
export function siteProblems({ forecast, location, rooms }: Site): Problem[] {
  const problems: Problem[] = [];
  if (forecast && forecast.provider !== 'mqtt' && !location)
    problems.push({
      path: ['forecast'],
      message: 'needs the site\'s "location", with its latitude and longitude',
    });
  for (const [name, room] of Object.entries(rooms)) {
    for (const key of ['schedule', 'exceptions'] as const) {
      const index = (room[key] ?? []).findIndex(({ comfort }) => {
        const { heatToC, coolAboveC } = withLimits(room.comfort, comfort);
        return coolAboveC < heatToC + 1;
      });
      if (index < 0) continue;
      const message = `needs coolAboveC at least 1 above heatToC. What it leaves out is the room's`;
      problems.push({ path: ['rooms', name, key, index, 'comfort'], message });
    }
  }
  return problems;
}
