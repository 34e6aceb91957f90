import * as v from 'valibot';
import { section } from '../../common/options.ts';
import { actuatorKind } from '../actuator-kind.ts';
import {
  airEntries,
  airUnitSpeedEntries,
  boilerEntries,
  fanRelayEntries,
  heatingEntries,
  motorEntries,
  shadeMotorEntries,
  shadeSeconds,
  travelSeconds,
} from '../role-entries.ts';

const driver = v.literal('simulated');

export const kinds = {
  simulated: actuatorKind({
    options: {
      window: section({ driver, travelSeconds: v.optional(travelSeconds, 30), ...motorEntries }),
      heating: section({ driver, ...heatingEntries }),
      boiler: section({ driver, ...boilerEntries }),
      fan: section({
        driver,
        ...fanRelayEntries,
        airflowM3PerHour: v.optional(airEntries.airflowM3PerHour, 400),
      }),
      indicator: section({ driver }),
      shade: section({ driver, travelSeconds: v.optional(shadeSeconds, 30), ...shadeMotorEntries }),
      airUnit: section({
        driver,
        ...airUnitSpeedEntries,
        airflowM3PerHour: v.optional(airEntries.airflowM3PerHour, 800),
      }),
      bypass: section({ driver }),
      boost: section({ driver }),
    },
    capability: 'multi-switch',
    claims: () => [],
    safeState: { via: 'nothing' },
    listOrder: Number.MAX_SAFE_INTEGER,
  }),
};
