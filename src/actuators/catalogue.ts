// Written by `npm run schema` from the folders beside it.
import { kinds as gp8403 } from './gp8403/options.ts';
import { kinds as gpio } from './gpio/options.ts';
import { kinds as modbus } from './modbus/options.ts';
import { kinds as mqtt } from './mqtt/options.ts';
import { kinds as simulated } from './simulated/options.ts';

export const ACTUATOR_KINDS = {
  ...gp8403,
  ...gpio,
  ...modbus,
  ...mqtt,
  ...simulated,
};
