import { messageOf } from '../common/errors.ts';
import type { Ports } from '../drivers/ports.ts';
import type { ActuatorDriver, OutputContext } from './actuator-kind.ts';
import { kindOf, type OutputOptions } from './options.ts';
import type { Relay } from './relay.ts';
import { ResendingOutput } from './remote/resending-output.ts';
import type { RelayName } from './roles.ts';

const drivers = new Map<string, ActuatorDriver<OutputOptions> | undefined>();

/** Outputs are opened without a wait, in the turn that applies a site. So their drivers are loaded beforehand. */
export async function loadDrivers(outputs: Pick<OutputOptions, 'driver'>[]): Promise<void> {
  for (const options of outputs)
    if (!drivers.has(options.driver)) drivers.set(options.driver, await kindOf(options).load?.());
}

/** Returns nothing for a driver that opens channels instead. */
export function openRelay(
  options: OutputOptions,
  name: RelayName,
  context: OutputContext,
): Relay | undefined {
  return drivers.get(options.driver)?.openRelay?.(options, name, context);
}

/** Commands nothing until the first `set`. */
export function openLevelOutput(options: OutputOptions, context: OutputContext): ResendingOutput {
  const policy = kindOf(options).policy?.(options);
  const openChannel = drivers.get(options.driver)?.openChannel;
  if (!policy || !openChannel)
    throw new Error(`The ${options.driver} driver is not loaded, or lacks a policy or a channel.`);
  return new ResendingOutput(policy, context.clock, (events) => openChannel(options, context, events));
}

/** Switches off a chip that holds its last value, by its entry in the pin map. Resolves with its kind's label. */
export async function switchLatchOff(entry: { driver: string }, ports: Ports): Promise<string> {
  const address = entry as OutputOptions;
  const kind = kindOf(address) as ReturnType<typeof kindOf> | undefined;
  const switchOff = (await kind?.load?.())?.switchOff;
  if (!switchOff || kind?.safeState.via !== 'latch')
    throw new Error(`No ${entry.driver} driver can switch it off.`);
  const { label } = kind.safeState;
  await switchOff(address, ports).catch((error: unknown) => {
    throw new Error(`A ${label} output: ${messageOf(error)}`);
  });
  return label;
}
