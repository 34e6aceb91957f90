import { createPrivateKey, type KeyObject } from 'node:crypto';
import { dirname } from 'node:path';
import * as v from 'valibot';
import { InputError } from '../../common/errors.ts';
import { readTextFile } from '../../common/text-file.ts';
import type { FleetClient, Outcome, TreeOptions } from '../../fleet/client.ts';
import { type BrokerAddress, withFleet } from '../../fleet/connect.ts';
import type { Missing } from '../../fleet/tool.ts';
import { mqttOptions } from '../../mqtt/options.ts';
import { printable } from '../../recordings/notes.ts';
import { counted } from '../../reports/words.ts';
import { SECOND_MS } from '../../time/clock.ts';

const MAX_KEY_BYTES = 1024 * 1024;

export interface FleetOptions extends Pick<BrokerAddress, 'username' | 'caFile' | 'certFile' | 'keyFile'> {
  config: string;
  broker?: string;
  gateways?: string[];
  fanOut: number;
  deadline: number;
  signWith?: string;
  json?: boolean;
}

/** Connects as a command's options say. */
export async function onFleet<Result>(
  options: FleetOptions,
  work: (client: FleetClient, tree: TreeOptions) => Promise<Result>,
): Promise<Result> {
  const { gateways, fanOut, deadline, signWith } = options;
  const key = signWith === undefined ? undefined : readKey(signWith);
  const tree = { gateways, fanOut, deadlineMs: deadline * SECOND_MS, key };
  const { address, folder } = await brokerOf(options);
  return withFleet(address, (client) => work(client, tree), folder);
}

async function brokerOf(options: FleetOptions): Promise<{ address: BrokerAddress; folder: string }> {
  const { broker: url, config, username, caFile, certFile, keyFile } = options;
  const login = { username, caFile, certFile, keyFile };
  if (url !== undefined) {
    if (!v.is(mqttOptions, { url })) throw new InputError('--broker must look like mqtts://host:8883.');
    if (!/^mqtts:/i.test(url) && (caFile ?? certFile ?? keyFile))
      throw new InputError('Certificates need a --broker that starts with mqtts://.');
    return { address: { url, ...login }, folder: '.' };
  }
  if (Object.values(login).some(Boolean))
    throw new InputError('A user name or a certificate needs --broker.');
  const { mqtt } = (await import('../../config/read-site.ts')).readSite(config);
  if (mqtt.url === undefined) throw new InputError(`${config} names no broker. Name one with --broker.`);
  return { address: { ...mqtt, url: mqtt.url }, folder: dirname(config) };
}

function readKey(path: string): KeyObject {
  const text = readTextFile(path, MAX_KEY_BYTES);
  try {
    const key = createPrivateKey(text);
    if (key.asymmetricKeyType === 'ed25519') return key;
  } catch {
    // The advice below is of more use than OpenSSL's.
  }
  throw new InputError(`${path} is not a private key. Make one with "casement fleet keygen".`);
}

export function missingLines(missing: Missing[]): string[] {
  return missing.map(({ gateway, reason }) => printable(`Missing: ${gateway}. ${reason}`));
}

/** An answer from nobody is a failure. One from some is a result, which names the rest. */
export function checkAnswered<Result>(outcome: Outcome<Result>): Outcome<Result> {
  if (outcome.answered.length > 0) return outcome;
  throw new Error(['No gateway answered.', ...missingLines(outcome.missing)].join('\n'));
}

/** The table has a heading, and the worst of `roomCount` rooms. */
export function printListing(
  tableLines: string[],
  roomCount: number,
  missing: Missing[],
  remarks: string[],
): void {
  const unlisted = roomCount - (tableLines.length - 1);
  const lines = [
    ...tableLines,
    ...(unlisted > 0 ? [`and ${counted(unlisted, 'more room')}.`] : []),
    ...remarks,
    ...missingLines(missing),
  ];
  console.log(lines.map((line) => printable(line).trimEnd()).join('\n'));
}
