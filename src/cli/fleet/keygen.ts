import { generateKeyPairSync } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { codeOf, InputError, messageOf } from '../../common/errors.ts';
import { pinOf } from '../../fleet/signatures.ts';
import { printJson } from '../terminal.ts';

export function fleetKeygen(file: string, options: { json?: boolean }): void {
  const { privateKey } = generateKeyPairSync('ed25519');
  try {
    writeFileSync(file, privateKey.export({ type: 'pkcs8', format: 'pem' }), { flag: 'wx', mode: 0o600 });
  } catch (error) {
    const cause = codeOf(error) === 'EEXIST' ? 'it exists, and a key is never overwritten' : messageOf(error);
    throw new InputError(`Cannot write ${file}: ${cause}.`);
  }
  const publicKey = pinOf(privateKey);
  if (options.json) printJson({ file, publicKey });
  else
    console.log(
      `The private key is in ${file}. Keep it off the gateways, and add this to each site file:\n\n  "fleet": { "keys": ["${publicKey}"] },`,
    );
}
