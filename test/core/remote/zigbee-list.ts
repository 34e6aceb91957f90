// Short lists of devices in the shape of Zigbee2MQTT's. zigbee-models.slow.test.ts has the real ones.

export const numeric = (name, access, more) => ({ type: 'numeric', name, property: name, access, ...more });

const state = (property, access) => ({ type: 'binary', name: 'state', property, access, value_on: 'ON' });

export const EXPOSES = {
  relay: [{ type: 'switch', features: [state('state', 7)] }],
  twoRelays: ['state_l1', 'state_l2'].map((key) => ({ type: 'switch', features: [state(key, 7)] })),
  dataPointRelay: [{ type: 'switch', features: [state('state', 3)] }],
  countdownRelay: [
    { type: 'switch', features: [state('state', 3)] },
    numeric('countdown', 3, { unit: 's', value_min: 0, value_max: 43_200 }),
  ],
  head: [
    { type: 'climate', features: [numeric('current_heating_setpoint', 3, { value_min: 5, value_max: 30 })] },
  ],
  narrowHead: [
    {
      type: 'climate',
      features: [numeric('occupied_heating_setpoint', 7, { value_min: 16, value_max: 25 })],
    },
  ],
  byteValve: [numeric('valve_position', 7, { value_min: 0, value_max: 255 })],
  cover: [{ type: 'cover', features: [state('state', 3), numeric('position', 7)] }],
  plainCover: [{ type: 'cover', features: [state('state', 3)] }],
  air: [numeric('co2', 1), numeric('temperature', 1)],
  probe: [numeric('temperature', 1, { property: 'temperature_1' })],
  station: [
    numeric('wind_speed', 5),
    numeric('gust_speed', 5),
    { ...numeric('rain_status', 5), type: 'binary' },
  ],
};

/** Takes the exposes of each device by its name. */
export function deviceList(devices, more = {}) {
  return [
    { friendly_name: 'Coordinator', type: 'Coordinator', definition: null },
    ...Object.entries(devices).map(([name, exposes]) => ({
      friendly_name: name,
      definition: { vendor: 'Acme', model: 'X1', exposes },
      ...more,
    })),
  ];
}
