// Written by `npm run schema` from the folders beside it.
import { kind as gpio } from './gpio/options.ts';
import { kind as mhz19 } from './mhz19/options.ts';
import { kind as mqtt } from './mqtt/options.ts';
import { kind as scd4x } from './scd4x/options.ts';
import { kind as simulated } from './simulated/options.ts';

export const SENSOR_KINDS = {
  gpio,
  mhz19,
  mqtt,
  scd4x,
  simulated,
};
