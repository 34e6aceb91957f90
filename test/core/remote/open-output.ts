import * as v from 'valibot';
import { gp8403Entries } from '../../../src/actuators/gp8403/options.ts';
import * as modbus from '../../../src/actuators/modbus/options.ts';
import * as mqtt from '../../../src/actuators/mqtt/options.ts';
import { loadDrivers, openLevelOutput } from '../../../src/actuators/open.ts';
import { section } from '../../../src/common/options.ts';

const schema = v.variant(
  'driver',
  [
    mqtt.mqttRelayEntries,
    mqtt.kinds['mqtt-cover'].options.window.entries,
    mqtt.mqttValveEntries,
    modbus.modbusRelayEntries,
    modbus.kinds['modbus-cover'].options.window.entries,
    modbus.modbusValveEntries,
    gp8403Entries,
  ].map(section),
);

await loadDrivers(schema.options.map(({ entries }) => ({ driver: entries.driver.literal })));

export const outputOptions = (json) => v.parse(schema, json);

export const openOutput = (json, context) => openLevelOutput(outputOptions(json), context);
