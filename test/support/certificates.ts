import { LOOPBACK, outputOf } from './processes.ts';

/** Writes `<name>.crt` and `<name>.key`, signed by `signer` or else by itself. */
export async function makeCertificate(
  folder: string,
  name: string,
  signer?: string,
  address = LOOPBACK,
): Promise<void> {
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${name}`;
  const signing = signer
    ? ` -CA ${signer}.crt -CAkey ${signer}.key -addext subjectAltName=IP:${address}`
    : '';
  await outputOf(`openssl ${request} -keyout ${name}.key -out ${name}.crt${signing}`.split(' '), {
    cwd: folder,
  });
}
