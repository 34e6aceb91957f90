// Written by `npm run schema` from the folders beside it.
import { kind as bme280 } from './bme280/options.ts';
import { kind as ds18b20 } from './ds18b20/options.ts';
import { kind as gpio } from './gpio/options.ts';
import { kind as mhz19 } from './mhz19/options.ts';
import { kind as modbus } from './modbus/options.ts';
import { kind as module } from './module/options.ts';
import { kind as mqtt } from './mqtt/options.ts';
import { kind as s8 } from './s8/options.ts';
import { kind as scd4x } from './scd4x/options.ts';
import { kind as scd30 } from './scd30/options.ts';
import { kind as sht3x } from './sht3x/options.ts';
import { kind as sht4x } from './sht4x/options.ts';
import { kind as simulated } from './simulated/options.ts';

export const SENSOR_KINDS = {
  bme280,
  ds18b20,
  gpio,
  mhz19,
  modbus,
  module,
  mqtt,
  s8,
  scd4x,
  scd30,
  sht3x,
  sht4x,
  simulated,
};
