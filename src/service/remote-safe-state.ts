import { dirname } from 'node:path';
import type { OutputContext } from '../actuators/actuator-kind.ts';
import { loadDrivers, openLevelOutput } from '../actuators/open.ts';
import { can, kindOf, type NamedOutput } from '../actuators/options.ts';
import { describeUnsafe, deviceOf, type UnsafeOutput } from '../actuators/remote/remote-outputs.ts';
import { messageOf } from '../common/errors.ts';
import { silentLog } from '../common/log.ts';
import { gatewayName, type Site } from '../config/site.ts';
import type { Ports } from '../drivers/ports.ts';
import { Broker } from '../mqtt/broker.ts';
import { resolveEndpoint } from '../mqtt/endpoint.ts';
import type { Holders } from '../room/service-locks.ts';
import type { LastStop } from '../safe-state/pin-map.ts';
import { remoteOutputsOf } from '../safe-state/site-pins.ts';
import { MINUTE_MS, SECOND_MS } from '../time/clock.ts';
import { realClock as clock } from '../time/real-clock.ts';

interface AloneParts {
  siteFile: string;
  ports: Ports;
  lastStop: LastStop | undefined;
  notes: Holders;
}

/** When no service runs, this stops every remote cover, switches off the rest, and returns what failed. */
export async function makeRemoteSafeAlone(
  site: Site,
  { siteFile, ports, lastStop, notes }: AloneParts,
): Promise<UnsafeOutput[]> {
  const outputs = remoteOutputsOf(site, notes).filter((output) => !wasJustLeftSafe(output, lastStop));
  const direct = outputs.filter((output) => !needsBroker(output));
  const onMqtt = outputs.filter(needsBroker);
  const tellMqtt = async (): Promise<UnsafeOutput[]> => {
    const { url } = site.mqtt;
    if (url === undefined) throw new Error('the embedded broker runs only with the service');
    const endpoint = await resolveEndpoint({ ...site.mqtt, url }, dirname(siteFile), process.env);
    const clientId = `casement-${gatewayName(site)}-safe-state`;
    const broker = new Broker({ endpoint, clientId, clock, log: silentLog });
    broker.connect();
    return makeRemoteSafe(onMqtt, { clock, ports, broker }, true).finally(() => broker.disconnect());
  };
  const results = await Promise.all([
    makeRemoteSafe(direct, { clock, ports }, true),
    onMqtt.length === 0
      ? []
      : tellMqtt().catch((error: unknown) =>
          onMqtt.map((output) => describeUnsafe(output, stateOf(output), messageOf(error))),
        ),
  ]);
  return results.flat();
}

/** A thermostat head rests only if no service runs, which would take that set-point for a person's. */
export async function makeRemoteSafe(
  outputs: NamedOutput[],
  context: OutputContext,
  isUnattended: boolean,
): Promise<UnsafeOutput[]> {
  await loadDrivers(outputs.map(({ options }) => options));
  const results = outputs.map(async (named) => {
    const output = openLevelOutput(named.options, context);
    // A cover is not shut, because only the service knows whether a lock or a fire forbids that.
    if (can(named.options, 'position')) output.stop();
    else if (isUnattended) output.rest();
    else output.set(0);
    const cause = await output.flush();
    output.dispose();
    return cause === undefined ? [] : [describeUnsafe(named, stateOf(named), cause)];
  });
  return (await Promise.all(results)).flat();
}

function needsBroker({ options }: NamedOutput): boolean {
  const { safeState } = kindOf(options);
  return safeState.via === 'remote' && safeState.needsBroker;
}

function stateOf({ options }: NamedOutput): string {
  return can(options, 'position') ? 'moving' : 'on';
}

/** The unit runs `safe-state` after every stop, when a stop command would halt a cover on its way to shut. */
function wasJustLeftSafe({ options }: NamedOutput, lastStop: LastStop | undefined): boolean {
  if (!lastStop || lastStop.unsafeDevices.includes(deviceOf(options))) return false;
  const travelMs = (options.travelSeconds ?? 0) * SECOND_MS;
  return Math.abs(clock.wallMs() - lastStop.wallMs) < travelMs + MINUTE_MS;
}
