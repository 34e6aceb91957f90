import { onTestFinished, vi } from 'vitest';
import { bacnet as extension } from '../../../src/service/extensions/bacnet.ts';
import { connectBms, freeUdpPort } from '../../support/bms.ts';
import { OUTDOOR, startGateway } from '../room/rig.ts';

export const FAULT = 0b0010;
export const OVERRIDDEN = 0b0100;
export const refusal = (errorClass, code) => `Class:${errorClass} - Code:${code}`;

/** A gateway in virtual time with its BACnet device, and a BMS that has found its objects. */
export async function startDevice({
  bacnet = {},
  site = {},
  port = undefined,
  bms = undefined,
  ...parts
} = {}) {
  const options = { deviceInstance: 1201, port: port ?? (await freeUdpPort()), writable: true, ...bacnet };
  const lines = [];
  const log = { info: (line) => lines.push(line), warn: (line) => lines.push(line) };
  const usual = { gateway: 'east', outdoor: OUTDOOR, bacnet: options };
  const rig = await startGateway({ ...parts, log, site: { ...usual, ...site } });
  let close = () => {};
  onTestFinished(() => close());
  const listening = () =>
    vi.waitUntil(() => lines.some((line) => /^BACnet /.test(line)), { interval: 2, timeout: 10_000 });
  const start = async () => {
    const begin = await extension.load(rig.gateway.site, '.');
    close();
    lines.length = 0;
    close = begin({ gateway: rig.gateway, clock: rig.clock, log });
    if (rig.gateway.site.bacnet) await listening();
  };
  await start();
  const client = bms ?? (await connectBms(options.port));
  if (lines.some((line) => /^BACnet device/.test(line))) await client.discover();
  return {
    ...rig,
    bms: client,
    lines,
    options,
    reloadSite: (changes) => rig.reload({ ...parts, site: { ...usual, ...site, ...changes } }),
    restartDevice: start,
    /** Whatever had not been committed is lost. */
    crash(changes = {}) {
      close();
      close = () => {};
      return startDevice({ bacnet, site, ...parts, port: options.port, bms: client, ...changes });
    },
  };
}
