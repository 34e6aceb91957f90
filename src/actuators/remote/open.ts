import type { Ports } from '../../drivers/ports.ts';
import type { Broker } from '../../mqtt/broker.ts';
import type { Clock } from '../../time/clock.ts';
import type { Gp8403Options } from '../gp8403/options.ts';
import { openGp8403 } from '../gp8403/output.ts';
import type { Channel } from './channel.ts';
import { mqttChannel } from './mqtt-channel.ts';
import type { RemoteOptions } from './options.ts';
import { policyFor } from './policy.ts';
import { ResendingOutput } from './resending-output.ts';

export interface OutputContext {
  clock: Clock;
  /** Outputs on Modbus or I2C need none. */
  broker?: Broker;
  /** The same object that the sensors are given, so that a Modbus line is shared with them. */
  ports: Ports;
}

/** Commands nothing until the first `set`. */
export function openLevelOutput(
  options: RemoteOptions | Gp8403Options,
  context: OutputContext,
): ResendingOutput {
  if (options.driver === 'gp8403') return openGp8403(options, context.ports, context.clock);
  return new ResendingOutput(policyFor(options), context.clock, (events) => {
    const { broker, clock } = context;
    if (!('line' in options)) {
      if (!broker) throw new Error('An output on MQTT needs a broker.');
      return mqttChannel(options, { broker, clock }, events);
    }
    return whenLoaded(
      options.driver === 'modbus-cover',
      import('./modbus-channel.ts').then(({ ModbusChannel }) => new ModbusChannel(options, context, events)),
    );
  });
}

function whenLoaded(isCover: boolean, loading: Promise<Channel>): Channel {
  let channel: Channel = {
    reports: 'never',
    send: () => Promise.reject(new Error('Modbus could not be loaded')),
  };
  const loaded = loading.then(
    (real) => {
      channel = real;
    },
    () => {},
  );
  return {
    get problem() {
      return channel.problem;
    },
    get reports() {
      return channel.reports;
    },
    send: (value, signal) => loaded.then(() => channel.send(value, signal)),
    stop: isCover ? (signal) => loaded.then(() => channel.stop?.(signal)) : undefined,
    close: () => void loaded.then(() => channel.close?.()),
  };
}
