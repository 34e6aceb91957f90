import { createRequire } from 'node:module';
import { buildSync } from 'esbuild';
import fc from 'fast-check';
import { expect, test } from 'vitest';

const require = createRequire(import.meta.url);
const original = require('mqtt-packet');

/** Returns the MQTT parser as the build bundles it. */
function bundledParser() {
  const { outputFiles } = buildSync({
    entryPoints: [require.resolve('mqtt-packet')],
    alias: { bl: './scripts/byte-queue.cts' },
    bundle: true,
    platform: 'node',
    write: false,
  });
  const library = {};
  new Function('exports', 'require', outputFiles[0].text)(library, require);
  return library;
}

const bundled = bundledParser();
const VERSION_5 = { protocolVersion: 5 };

/** Lists what a parser makes of the bytes, up to its first error, when they come in chunks of these sizes. */
function parsed(mqttPacket, bytes, sizes) {
  const heard = [];
  let hasFailed = false;
  const parser = mqttPacket.parser(VERSION_5).on('packet', (packet) => heard.push({ ...packet }));
  parser.on('error', ({ message }) => {
    heard.push(message);
    hasFailed = true;
  });
  for (let start = 0, turn = 0; start < bytes.length && !hasFailed; turn += 1) {
    const size = sizes[turn % sizes.length];
    try {
      parser.parse(bytes.subarray(start, start + size));
    } catch {
      return [...heard, 'threw'];
    }
    start += size;
  }
  return heard;
}

const publish = fc.record({
  cmd: fc.constant('publish'),
  topic: fc.string({ unit: 'grapheme', minLength: 1 }),
  payload: fc.uint8Array({ maxLength: 400, size: 'max' }).map((bytes) => Buffer.from(bytes)),
  qos: fc.constantFrom(0, 1),
  messageId: fc.integer({ min: 1, max: 65_535 }),
  retain: fc.boolean(),
  properties: fc.constantFrom(undefined, {
    messageExpiryInterval: 70_000,
    correlationData: Buffer.from('ab'),
  }),
});
const packets = fc.array(fc.oneof(publish, fc.constant({ cmd: 'pingresp' })), { minLength: 1 });
const sizes = fc.array(fc.integer({ min: 1, max: 600 }), { minLength: 1 });
const bytesOf = (list) => Buffer.concat(list.map((packet) => original.generate(packet, VERSION_5)));

test('packets are parsed as with the package that it stands in for, however they are cut', () => {
  const property = fc.property(packets, sizes, (list, cuts) => {
    const heard = parsed(bundled, bytesOf(list), cuts);
    expect(heard).toHaveLength(list.length);
    expect(heard).toEqual(parsed(original, bytesOf(list), cuts));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('so are damaged packets', () => {
  const property = fc.property(packets, sizes, fc.nat(30), fc.nat(255), (list, cuts, place, byte) => {
    const bytes = bytesOf(list);
    bytes[place % bytes.length] = byte;
    expect(parsed(bundled, bytes, cuts)).toEqual(parsed(original, bytes, cuts));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
