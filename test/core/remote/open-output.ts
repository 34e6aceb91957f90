import * as v from 'valibot';
import { gp8403Entries } from '../../../src/actuators/gp8403/options.ts';
import { openLevelOutput } from '../../../src/actuators/remote/open.ts';
import * as remote from '../../../src/actuators/remote/options.ts';
import { section } from '../../../src/common/options.ts';

const schema = v.variant(
  'driver',
  [
    remote.mqttRelayEntries,
    remote.mqttCoverEntries,
    remote.mqttValveEntries,
    remote.modbusRelayEntries,
    remote.modbusCoverEntries,
    remote.modbusValveEntries,
    gp8403Entries,
  ].map(section),
);

export const outputOptions = (json) => v.parse(schema, json);

export const openOutput = (json, context) => openLevelOutput(outputOptions(json), context);
