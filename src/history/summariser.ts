import type { Summariser } from '../store/sqlite/sealing.ts';
import { digestCycles } from './digest.ts';
import { summariseRooms } from './roll-up.ts';

/** The store knows nothing of rooms. This tells it what to keep of their cycles: roll-ups for charts, digests for reports. */
export const CYCLE_SUMMARISER: Summariser = { summarise: summariseRooms, digest: digestCycles };
