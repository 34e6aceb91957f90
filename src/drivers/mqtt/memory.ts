import type { DeletableCell } from '../../store/store.ts';
import type { Quantity } from '../sample.ts';
import type { SiteContext } from '../sensor-kind.ts';
import { sourceOf } from '../sources.ts';
import type { MqttSensorOptions } from './options.ts';

/** Makes a cell that outlasts a restart. It is named after the topic and field, so it also outlasts a rename. */
export function cellFor<Value>(
  purpose: 'heard' | 'retained' | 'gauge',
  quantity: Quantity,
  options: MqttSensorOptions,
  { store }: Pick<SiteContext, 'store'>,
): DeletableCell<Value> | undefined {
  return store?.cell<Value>(`mqtt-${purpose}/${quantity}/${sourceOf(options, quantity)}`);
}
