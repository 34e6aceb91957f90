import * as v from 'valibot';
import { described, section, text } from '../common/options.ts';

const MAX_KEYS = 16;

const publicKey = v.pipe(
  text,
  v.regex(/^ed25519:[\w-]{43}$/, 'must be a public key, as "casement fleet keygen" prints it'),
);

export const fleetOptions = described(
  'Joins the fleet on the broker, whose tools can then see every room.',
  section({
    keys: v.optional(
      described(
        'Whoever holds one of these keys may run code here and change this file. With none, nobody may.',
        v.pipe(
          v.array(publicKey, 'must be a list in [ ]'),
          v.maxLength(MAX_KEYS, `may have ${MAX_KEYS} keys at most`),
        ),
      ),
      [],
    ),
  }),
);
