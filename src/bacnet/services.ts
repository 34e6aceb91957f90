import {
  AbortReason,
  ApplicationTag,
  type BACNetObjectID,
  CharacterStringEncoding,
  ConfirmedServiceChoice as Confirmed,
  ErrorClass,
  ErrorCode,
  ObjectType,
  PduConReqBit,
  PduType,
  PropertyIdentifier as Property,
  RejectReason,
  Segmentation,
  UnconfirmedServiceChoice as Unconfirmed,
} from '@bacnet-js/client';
import { roundTo } from '../common/numbers.ts';
import type { BacnetOptions } from '../config/bacnet-options.ts';
import { type Commands, isCommand, PRIORITY_COUNT } from './commands.ts';
import {
  apduOf,
  constructed,
  contextObjectId,
  contextUnsigned,
  type Encoder,
  enumerated,
  FieldReader,
  MAX_APDU_BYTES,
  Malformed,
  objectId,
  Refusal,
  sequence,
  type TaggedValue,
  unsigned,
} from './encoding.ts';
import type { Link, Peer } from './link.ts';
import { type BacnetObject, type Objects, propertiesIn, readProperty, VENDOR_ID } from './objects.ts';
import type { Point } from './points.ts';
import type { Subscriptions } from './subscriptions.ts';

/** A request says by an index into these how long an answer it can take. */
const ANSWER_LIMITS_BYTES = [50, 128, 206, 480, 1024, MAX_APDU_BYTES];
const FROM_SERVER = 0x01;
const ANSWERS_TO_US = [PduType.SIMPLE_ACK, PduType.ERROR, PduType.REJECT, PduType.ABORT | FROM_SERVER];
const UNKNOWN_OBJECT = new Refusal(ErrorClass.OBJECT, ErrorCode.UNKNOWN_OBJECT);

interface ServiceParts {
  options: BacnetOptions;
  link: Link;
  objects: Objects;
  commands: Commands;
  subscriptions: Subscriptions;
}

interface Reference {
  property: Property;
  index: number | undefined;
}

/** Answers BACnet's application services. */
export class Services {
  constructor(private readonly parts: ServiceParts) {}

  async hear(apdu: Buffer, peer: Peer, isBroadcast: boolean): Promise<void> {
    const { link, subscriptions } = this.parts;
    const first = apdu.readUInt8(0);
    if (first === PduType.UNCONFIRMED_REQUEST) {
      const answer = this.answerSearch(apdu.readUInt8(1), new FieldReader(apdu.subarray(2)));
      if (answer) link.send(answer, peer);
    } else if (ANSWERS_TO_US.includes(first)) subscriptions.hearAnswer(peer, apdu.readUInt8(1));
    else if ((first & 0xf0) === PduType.CONFIRMED_REQUEST && apdu.length >= 4 && !isBroadcast)
      link.send(await this.answerRequest(apdu, peer), peer);
  }

  private async answerRequest(apdu: Buffer, peer: Peer): Promise<Buffer> {
    const [first = 0, limits = 0, invokeId = 0, service = 0] = apdu;
    const abort = Buffer.of(PduType.ABORT | FROM_SERVER, invokeId, AbortReason.SEGMENTATION_NOT_SUPPORTED);
    if (first & PduConReqBit.SEGMENTED_MESSAGE) return abort;
    try {
      const result = this.perform(service, new FieldReader(apdu.subarray(4)), peer);
      if (typeof result === 'function') {
        const answer = apduOf([PduType.COMPLEX_ACK, invokeId, service], result);
        return answer.length <= (ANSWER_LIMITS_BYTES[limits & 0x0f] ?? MAX_APDU_BYTES) ? answer : abort;
      }
      await result;
      return Buffer.of(PduType.SIMPLE_ACK, invokeId, service);
    } catch (error) {
      if (error instanceof Malformed) return Buffer.of(PduType.REJECT, invokeId, error.reason);
      if (error instanceof Refusal) return apduOf([PduType.ERROR, invokeId, service], encodeRefusal(error));
      throw error;
    }
  }

  private perform(service: Confirmed, fields: FieldReader, peer: Peer): Encoder | Promise<void> | void {
    if (service === Confirmed.READ_PROPERTY) return this.read(fields);
    if (service === Confirmed.READ_PROPERTY_MULTIPLE) return this.readMultiple(fields);
    if (service === Confirmed.WRITE_PROPERTY) return this.write(fields, peer);
    if (service === Confirmed.SUBSCRIBE_COV) return this.subscribe(fields, peer);
    throw new Malformed(RejectReason.UNRECOGNIZED_SERVICE);
  }

  private read(fields: FieldReader): Encoder {
    const id = fields.objectId(0);
    const { property, index } = readReference(fields, 1);
    fields.end();
    const object = this.objectAt(id);
    return sequence([
      contextObjectId(0, object.id),
      contextUnsigned(1, property),
      contextUnsigned(2, index),
      constructed(3, readProperty(object, property, index)),
    ]);
  }

  private readMultiple(fields: FieldReader): Encoder {
    const results: Encoder[] = [];
    do {
      const id = fields.objectId(0);
      const references: Reference[] = [];
      fields.open(1);
      do references.push(readReference(fields, 0));
      while (!fields.closes(1));
      const object = this.parts.objects.find(id);
      results.push(
        contextObjectId(0, object?.id ?? id),
        constructed(1, sequence(resultsOf(object, references))),
      );
    } while (!fields.isAtEnd);
    return sequence(results);
  }

  private write(fields: FieldReader, { address }: Peer): Promise<void> {
    const id = fields.objectId(0);
    const { property, index } = readReference(fields, 1);
    const values: TaggedValue[] = [];
    fields.open(3);
    while (!fields.closes(3)) values.push(fields.next());
    const priority = fields.optionalUnsigned(4) ?? PRIORITY_COUNT;
    fields.end();
    if (priority < 1 || priority > PRIORITY_COUNT) throw new Malformed(RejectReason.PARAMETER_OUT_OF_RANGE);

    const object = this.objectAt(id);
    // A property that cannot be read is refused for the same cause.
    readProperty(object, property, index);
    const { point } = object;
    if (!this.parts.options.writable || !point || !isCommand(point) || property !== Property.PRESENT_VALUE)
      throw new Refusal(ErrorClass.PROPERTY, ErrorCode.WRITE_ACCESS_DENIED);
    const value = writtenValue(point, values);
    return this.parts.commands.write({ point, value, priority, source: `BACnet at ${address}` });
  }

  private subscribe(fields: FieldReader, peer: Peer): void {
    const { subscriptions } = this.parts;
    const processId = fields.unsigned(0);
    const object = fields.objectId(1);
    const confirms = fields.optionalUnsigned(2);
    const lifetimeSeconds = fields.optionalUnsigned(3);
    fields.end();
    if (confirms === undefined && lifetimeSeconds !== undefined)
      throw new Malformed(RejectReason.MISSING_REQUIRED_PARAMETER);
    if (confirms === undefined) subscriptions.cancel({ peer, processId, object });
    else if (this.objectAt(object).point)
      subscriptions.subscribe({
        peer,
        processId,
        object,
        isConfirmed: confirms > 0,
        lifetimeSeconds: lifetimeSeconds ?? 0,
      });
    else throw new Refusal(ErrorClass.OBJECT, ErrorCode.OPTIONAL_FUNCTIONALITY_NOT_SUPPORTED);
  }

  /** Answers a Who-Is or a Who-Has that is meant for this device. One that cannot be read gets no answer. */
  private answerSearch(service: Unconfirmed, fields: FieldReader): Buffer | undefined {
    if (service !== Unconfirmed.WHO_IS && service !== Unconfirmed.WHO_HAS) return undefined;
    const { objects } = this.parts;
    const { deviceId } = objects;
    try {
      const [low, high] = fields.has(0) ? [fields.unsigned(0), fields.unsigned(1)] : [0, deviceId.instance];
      if (deviceId.instance < low || deviceId.instance > high) return undefined;
      if (service === Unconfirmed.WHO_IS) {
        fields.end();
        const abilities = [
          unsigned(MAX_APDU_BYTES),
          enumerated(Segmentation.NO_SEGMENTATION),
          unsigned(VENDOR_ID),
        ];
        return apduOf([PduType.UNCONFIRMED_REQUEST, Unconfirmed.I_AM], objectId(deviceId), ...abilities);
      }
      const id = fields.has(2) ? fields.objectId(2) : objects.idOf(textOf(fields.content(3)));
      const object = id && objects.find(id);
      if (!object) return undefined;
      const name = readProperty(object, Property.OBJECT_NAME, undefined);
      return apduOf(
        [PduType.UNCONFIRMED_REQUEST, Unconfirmed.I_HAVE],
        objectId(deviceId),
        objectId(object.id),
        name,
      );
    } catch (error) {
      if (error instanceof Malformed) return undefined;
      throw error;
    }
  }

  private objectAt(id: BACNetObjectID): BacnetObject {
    const object = this.parts.objects.find(id);
    if (!object) throw UNKNOWN_OBJECT;
    return object;
  }
}

function readReference(fields: FieldReader, tag: number): Reference {
  return { property: fields.unsigned(tag), index: fields.optionalUnsigned(tag + 1) };
}

function encodeRefusal({ errorClass, code }: Refusal): Encoder {
  return sequence([enumerated(errorClass), enumerated(code)]);
}

/** Three identifiers stand for groups of properties. The standard leaves the list of properties out of them. */
function propertiesMeant({ required, optional }: BacnetObject, property: Property): Property[] {
  const groups: Partial<Record<Property, BacnetObject['required'][]>> = {
    [Property.ALL]: [required, optional],
    [Property.REQUIRED]: [required],
    [Property.OPTIONAL]: [optional],
  };
  return (
    groups[property]?.flatMap(propertiesIn).filter((each) => each !== Property.PROPERTY_LIST) ?? [property]
  );
}

/** A property that cannot be read has its error in place of its value, and spoils no other. */
function* resultsOf(object: BacnetObject | undefined, references: Reference[]): Iterable<Encoder> {
  for (const { property: asked, index } of references) {
    for (const property of object ? propertiesMeant(object, asked) : [asked]) {
      yield contextUnsigned(2, property);
      yield contextUnsigned(3, index);
      try {
        if (!object) throw UNKNOWN_OBJECT;
        yield constructed(4, readProperty(object, property, index));
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        yield constructed(5, encodeRefusal(error));
      }
    }
  }
}

function writtenValue(point: Point, values: TaggedValue[]): number | null {
  const [only] = values;
  if (only && values.length === 1) {
    const { type, content } = only;
    const isBinary = point.type === ObjectType.BINARY_VALUE;
    if (type === ApplicationTag.NULL) return null;
    if (isBinary && type === ApplicationTag.ENUMERATED && content.length === 1) return content.readUInt8();
    // Or 20.1 °C would reach people as 20.100000381.
    if (!isBinary && type === ApplicationTag.REAL && content.length === 4)
      return roundTo(content.readFloatBE(), 1000) + 0;
  }
  throw new Refusal(ErrorClass.PROPERTY, ErrorCode.INVALID_DATA_TYPE);
}

function textOf(content: Buffer): string {
  return content.toString(content[0] === CharacterStringEncoding.ISO_8859_1 ? 'latin1' : 'utf8', 1);
}
