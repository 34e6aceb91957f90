import * as v from 'valibot';
import { messageOf } from '../common/errors.ts';
import { integerIn, numberIn } from '../common/options.ts';
import { topicLevel } from '../mqtt/options.ts';
import { DAY_MS, HOUR_MS } from '../time/clock.ts';

export const MAX_GATEWAYS = 20_000;
export const MAX_FAN_OUT = 64;
export const MAX_ROUND_MS = HOUR_MS;
export const MAX_LIFE_MS = DAY_MS;
export const MAX_ORDER_BYTES = 256 * 1024;
export const MIN_SILENCE_MS = 100;
const MAX_REASON_LENGTH = 1000;

export const bytes = v.custom<Uint8Array>((value) => value instanceof Uint8Array);
export const id = v.pipe(v.string(), v.maxLength(64));
const count = integerIn(0, Number.MAX_SAFE_INTEGER);
const reason = v.pipe(v.string(), v.maxLength(MAX_REASON_LENGTH));

/** An order says what a client wants run. It travels as bytes, so that each gateway checks exactly what was signed. */
export const orderSchema = v.object({
  id,
  /** A tool is given by a built-in name, or as a module's source. */
  tool: v.union([v.object({ name: id }), v.object({ code: v.string() })]),
  args: v.unknown(),
  fromClient: v.unknown(),
  lifeMs: numberIn(1, MAX_LIFE_MS),
});

const signatureSchema = v.object({
  ticket: id,
  signature: bytes,
  /** Arguments for this gateway alone. */
  own: v.optional(bytes),
});
/** `seal` is the wire format's key for the gateway's signature. */
const addresseeSchema = v.object({ name: topicLevel, seal: v.optional(signatureSchema) });

/** The terms stay the same throughout a round. */
const termsSchema = v.object({
  order: v.pipe(
    bytes,
    v.check((order) => order.length <= MAX_ORDER_BYTES),
  ),
  round: count,
  fanOut: integerIn(2, MAX_FAN_OUT),
  /** This is the silence timeout: a child that is silent for so long is taken for dead. */
  patienceMs: numberIn(MIN_SILENCE_MS, MAX_ROUND_MS),
  /** A child must end this much before its parent. */
  marginMs: numberIn(0, MAX_ROUND_MS),
});

/** A branch lists a node, followed by its descendants. */
const branchSchema = v.object({
  members: v.pipe(
    v.array(v.unknown()),
    v.maxLength(MAX_GATEWAYS),
    v.tupleWithRest([addresseeSchema], addresseeSchema),
  ),
  parent: v.nullable(topicLevel),
  depth: count,
  index: count,
});

const collectedSchema = v.object({
  /** There is no value when the whole branch is missing. */
  value: v.optional(bytes),
  missing: v.array(v.object({ gateway: topicLevel, reason })),
});

const askSchema = v.object({
  kind: v.literal('ask'),
  id,
  terms: termsSchema,
  branch: branchSchema,
  message: bytes,
  /** This counts from the ask's arrival, since no two gateways need agree on the time. */
  withinMs: numberIn(0, MAX_ROUND_MS),
});

/** A reply has the id of its ask. */
export const envelopeSchema = v.variant('kind', [
  askSchema,
  v.object({ kind: v.literal('working'), id }),
  v.object({ kind: v.literal('answer'), id, collected: collectedSchema }),
  v.object({ kind: v.literal('refusal'), id, reason }),
  /** The order with this id has no more rounds. */
  v.object({ kind: v.literal('end'), id }),
]);

export type ToolOrder = v.InferOutput<typeof orderSchema>;
export type Signature = v.InferOutput<typeof signatureSchema>;
export type Addressee = v.InferOutput<typeof addresseeSchema>;
export type RoundTerms = v.InferOutput<typeof termsSchema>;
export type Branch = v.InferOutput<typeof branchSchema>;
export type Collected = v.InferOutput<typeof collectedSchema>;
export type AskEnvelope = v.InferOutput<typeof askSchema>;
export type Envelope = v.InferOutput<typeof envelopeSchema>;

export function reasonOf(error: unknown): string {
  return messageOf(error).slice(0, MAX_REASON_LENGTH);
}
