import * as v from 'valibot';
import { described, section, text } from '../common/options.ts';
import { isPostgresUrl, URL_RULE } from '../store/postgres/address.ts';

export const postgresOptions = described(
  "A database that gathers many gateways' history and alarms.",
  section({
    url: described(
      'Such as postgres://host:5432/casement?sslmode=verify-full.',
      v.pipe(text, v.check(isPostgresUrl, URL_RULE)),
    ),
    username: v.optional(text),
    password: v.optional(text),
    passwordFile: v.optional(described('A file that holds the password.', text)),
    caFile: v.optional(
      described("The certificate authority to trust, in place of the system's. Turns TLS on.", text),
    ),
    certFile: v.optional(described('A client certificate.', text)),
    keyFile: v.optional(described("The client certificate's key.", text)),
  }),
);
