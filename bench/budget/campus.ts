import { parseSite } from '../../src/config/read-site.ts';
import type { Site } from '../../src/config/site.ts';

/** The simulator's usual radiator: 90 W for each square metre, in a room three metres high. */
const KW_PER_M3 = 0.03;
const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri'];

const BUILDINGS = {
  primary: { hours: ['08:30', '15:30'], volumesM3: [150, 150, 180, 180, 180, 360] },
  secondary: { hours: ['08:00', '16:30'], volumesM3: [180, 180, 180, 180, 210, 210] },
  library: { hours: ['10:00', '19:00'], volumesM3: [90, 120, 120, 150, 240, 300], people: 6 },
  evening: { hours: ['14:00', '21:00'], volumesM3: [120, 120, 150, 150, 180, 240], people: 12 },
};

/** One gateway for each building. All stand empty at the weekend. */
export function campus(): Map<string, Site> {
  return new Map(
    Object.entries(BUILDINGS).map(([gateway, { hours, volumesM3, ...simulation }]) => {
      const rooms = volumesM3.map((volumeM3) => ({
        volumeM3,
        schedule: [{ days: WEEKDAYS, from: hours[0], to: hours[1] }],
        sensors: { wall: { driver: 'simulated', medianOf: 1 } },
        window: { driver: 'simulated' },
        heating: { driver: 'simulated', powerKw: volumeM3 * KW_PER_M3 },
        simulation,
      }));
      const site = {
        gateway,
        timezone: 'UTC',
        outdoor: { sensors: { roof: { driver: 'simulated' } } },
        rooms: Object.fromEntries(rooms.map((room, index) => [`room${index + 1}`, room])),
      };
      return [gateway, parseSite(JSON.stringify(site), gateway)];
    }),
  );
}

export function installedKw({ rooms }: Site): number {
  return Object.values(rooms).reduce((sum, { heating }) => sum + (heating?.powerKw ?? 0), 0);
}
