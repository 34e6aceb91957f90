import {
  type BACNetObjectID,
  DeviceStatus,
  ErrorClass,
  ErrorCode,
  EventState,
  ObjectType,
  Polarity,
  PropertyIdentifier as Property,
  Reliability,
  Segmentation,
  ServicesSupported,
} from '@bacnet-js/client';
import manifest from '../../package.json' with { type: 'json' };
import { ANY_DEVICE_INSTANCE, type BacnetOptions } from '../config/bacnet-options.ts';
import { gatewayName } from '../config/site.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { type Clock, SECOND_MS } from '../time/clock.ts';
import { type Commands, isCommand, valueInForce } from './commands.ts';
import {
  bits,
  boolean,
  characters,
  type Encoder,
  enumerated,
  MAX_APDU_BYTES,
  nullValue,
  objectId,
  Refusal,
  real,
  sequence,
  unsigned,
} from './encoding.ts';
import type { NumberedPoint } from './numbering.ts';
import type { Point, PointValue } from './points.ts';

/** Casement has no vendor number of its own. This one is reserved, so it passes for no maker's. */
export const VENDOR_ID = 555;
export const APDU_TIMEOUT_MS = 3 * SECOND_MS;
export const APDU_RETRIES = 3;
/** The lengths of the two bit strings go with the revision. */
const PROTOCOL = { revision: 14, services: 41, objectTypes: 55 };
const FAULT_BIT = 1;
const OVERRIDDEN_BIT = 2;

const OBJECT_TYPES = [
  ObjectType.DEVICE,
  ObjectType.ANALOG_INPUT,
  ObjectType.ANALOG_VALUE,
  ObjectType.BINARY_INPUT,
  ObjectType.BINARY_VALUE,
  ObjectType.MULTI_STATE_INPUT,
  ObjectType.CHARACTERSTRING_VALUE,
];
const SERVICES = [
  ServicesSupported.WHO_IS,
  ServicesSupported.WHO_HAS,
  ServicesSupported.READ_PROPERTY,
  ServicesSupported.READ_PROPERTY_MULTIPLE,
  ServicesSupported.SUBSCRIBE_COV,
];

/** Its elements can be read one by one. */
interface BacnetArray {
  length: number;
  at(index: number): Encoder;
}

type Getter = () => Encoder | BacnetArray;
type Properties = Partial<Record<Property, Getter>>;

/** An object's properties, as the standard divides them for its type. */
export interface BacnetObject {
  id: BACNetObjectID;
  required: Properties;
  optional: Properties;
  point?: NumberedPoint;
}

/** What a subscriber hears of. */
export interface Status {
  value: number | boolean | string;
  isFault: boolean;
  isOverridden: boolean;
}

interface ObjectParts {
  options: BacnetOptions;
  gateway: Gateway;
  clock: Clock;
  commands: Commands;
  activeSubscriptions(): Encoder;
}

export function encodeValue({ type }: Point, value: Status['value']): Encoder {
  if (typeof value === 'string') return characters(value);
  if (type === ObjectType.MULTI_STATE_INPUT) return unsigned(Number(value));
  const isBinary = type === ObjectType.BINARY_INPUT || type === ObjectType.BINARY_VALUE;
  return isBinary ? enumerated(Number(value)) : real(Number(value));
}

export function encodeFlags({ isFault, isOverridden }: Status): Encoder {
  return bits(4, [isFault ? FAULT_BIT : [], isOverridden ? OVERRIDDEN_BIT : []].flat());
}

function arrayOf<Item>(items: readonly Item[], encode: (item: Item) => Encoder): BacnetArray {
  return { length: items.length, at: (index) => encode(items[index] as Item) };
}

export function propertiesIn(properties: Properties): Property[] {
  return Object.keys(properties).map(Number);
}

/** An index of 0 asks for an array's length, and none for all of it. */
export function readProperty(object: BacnetObject, property: Property, index: number | undefined): Encoder {
  const value = (object.required[property] ?? object.optional[property])?.();
  if (!value) throw new Refusal(ErrorClass.PROPERTY, ErrorCode.UNKNOWN_PROPERTY);
  if (typeof value === 'function') {
    if (index === undefined) return value;
    throw new Refusal(ErrorClass.PROPERTY, ErrorCode.PROPERTY_IS_NOT_AN_ARRAY);
  }
  if (index === undefined) return sequence(elementsOf(value));
  if (index > value.length) throw new Refusal(ErrorClass.PROPERTY, ErrorCode.INVALID_ARRAY_INDEX);
  return index === 0 ? unsigned(value.length) : value.at(index - 1);
}

function* elementsOf(array: BacnetArray): Iterable<Encoder> {
  for (let index = 0; index < array.length; index += 1) yield array.at(index);
}

/** The device and its points as BACnet objects. One is built only when it is asked for, since there are thousands. */
export class Objects {
  readonly deviceId: BACNetObjectID;
  private ids: BACNetObjectID[] = [];
  private byInstance = new Map<number, NumberedPoint>();
  private byName = new Map<string, NumberedPoint>();
  private readonly lastKnown = new Map<number, Status['value']>();
  private revision = 0;

  constructor(private readonly parts: ObjectParts) {
    this.deviceId = { type: ObjectType.DEVICE, instance: parts.options.deviceInstance };
  }

  serve(points: NumberedPoint[], revision: number): void {
    this.ids = [this.deviceId, ...points];
    this.byInstance = new Map(points.map((point) => [point.instance, point]));
    this.byName = new Map(points.map((point) => [point.name, point]));
    this.revision = revision;
  }

  pointAt({ type, instance }: BACNetObjectID): NumberedPoint | undefined {
    const point = this.byInstance.get(instance);
    return point?.type === type ? point : undefined;
  }

  idOf(name: string): BACNetObjectID | undefined {
    return name === gatewayName(this.parts.gateway.site) ? this.deviceId : this.byName.get(name);
  }

  find(id: BACNetObjectID): BacnetObject | undefined {
    const isDevice =
      id.type === ObjectType.DEVICE && [this.deviceId.instance, ANY_DEVICE_INSTANCE].includes(id.instance);
    if (isDevice) return this.device();
    const point = this.pointAt(id);
    return point && this.objectOf(point);
  }

  /** An unknown value is flagged, and stays as it last was: a BMS that ignores flags must not see 0 °C. */
  statusOf(point: NumberedPoint): Status {
    const { commands } = this.parts;
    if (!isCommand(point)) return this.ownStatusOf(point);
    const value = valueInForce(commands.prioritiesOf(point));
    if (value === undefined) return this.ownStatusOf(point);
    return { value, isFault: false, isOverridden: commands.isOverridden(point) };
  }

  private ownStatusOf(point: NumberedPoint): Status {
    const { gateway, clock } = this.parts;
    const known: PointValue = point.read(gateway, clock.monotonicMs()) ?? undefined;
    if (known !== undefined) this.lastKnown.set(point.instance, known);
    const blank = point.type === ObjectType.CHARACTERSTRING_VALUE ? '' : Number(point.states !== undefined);
    const value = this.lastKnown.get(point.instance) ?? blank;
    return { value, isFault: known === undefined, isOverridden: false };
  }

  private objectOf(point: NumberedPoint): BacnetObject {
    const { unit, states, type } = point;
    const status = (): Status => this.statusOf(point);
    const required: Properties = {
      [Property.PRESENT_VALUE]: () => encodeValue(point, status().value),
      [Property.STATUS_FLAGS]: () => encodeFlags(status()),
    };
    const optional: Properties = {
      [Property.DESCRIPTION]: () => characters(point.description),
      [Property.RELIABILITY]: () =>
        enumerated(status().isFault ? Reliability.UNRELIABLE_OTHER : Reliability.NO_FAULT_DETECTED),
    };
    const common = type === ObjectType.CHARACTERSTRING_VALUE ? optional : required;
    common[Property.EVENT_STATE] = () => enumerated(EventState.NORMAL);
    common[Property.OUT_OF_SERVICE] = () => boolean(false);
    if (type === ObjectType.BINARY_INPUT) required[Property.POLARITY] = () => enumerated(Polarity.NORMAL);
    if (unit) {
      required[Property.UNITS] = () => enumerated(unit.code);
      optional[Property.COV_INCREMENT] = () => real(unit.covIncrement);
    }
    if (states) {
      required[Property.NUMBER_OF_STATES] = () => unsigned(states.length);
      optional[Property.STATE_TEXT] = () => arrayOf(states, characters);
    }
    if (isCommand(point) && this.parts.options.writable) {
      optional[Property.RELINQUISH_DEFAULT] = () => encodeValue(point, this.ownStatusOf(point).value);
      optional[Property.PRIORITY_ARRAY] = () =>
        arrayOf(this.parts.commands.prioritiesOf(point), (held) =>
          held === null ? nullValue : encodeValue(point, held),
        );
    }
    return { point, ...withIdentity(point, point.name, required, optional) };
  }

  private device(): BacnetObject {
    const { gateway, options, activeSubscriptions } = this.parts;
    const services = options.writable ? [...SERVICES, ServicesSupported.WRITE_PROPERTY] : SERVICES;
    const required: Properties = {
      [Property.SYSTEM_STATUS]: () => enumerated(DeviceStatus.OPERATIONAL),
      [Property.VENDOR_NAME]: () => characters('Casement'),
      [Property.VENDOR_IDENTIFIER]: () => unsigned(VENDOR_ID),
      [Property.MODEL_NAME]: () => characters('Casement gateway'),
      [Property.FIRMWARE_REVISION]: () => characters(manifest.version),
      [Property.APPLICATION_SOFTWARE_VERSION]: () => characters(manifest.version),
      [Property.PROTOCOL_VERSION]: () => unsigned(1),
      [Property.PROTOCOL_REVISION]: () => unsigned(PROTOCOL.revision),
      [Property.PROTOCOL_SERVICES_SUPPORTED]: () => bits(PROTOCOL.services, services),
      [Property.PROTOCOL_OBJECT_TYPES_SUPPORTED]: () => bits(PROTOCOL.objectTypes, OBJECT_TYPES),
      [Property.OBJECT_LIST]: () => arrayOf(this.ids, objectId),
      [Property.MAX_APDU_LENGTH_ACCEPTED]: () => unsigned(MAX_APDU_BYTES),
      [Property.SEGMENTATION_SUPPORTED]: () => enumerated(Segmentation.NO_SEGMENTATION),
      [Property.APDU_TIMEOUT]: () => unsigned(APDU_TIMEOUT_MS),
      [Property.NUMBER_OF_APDU_RETRIES]: () => unsigned(APDU_RETRIES),
      [Property.DEVICE_ADDRESS_BINDING]: () => sequence([]),
      [Property.DATABASE_REVISION]: () => unsigned(this.revision),
    };
    const optional = { [Property.ACTIVE_COV_SUBSCRIPTIONS]: activeSubscriptions };
    return withIdentity(this.deviceId, gatewayName(gateway.site), required, optional);
  }
}

/** Adds the four properties that every object has, and that its own list of properties leaves out. */
function withIdentity(id: BACNetObjectID, name: string, own: Properties, optional: Properties): BacnetObject {
  const required = {
    [Property.OBJECT_IDENTIFIER]: () => objectId(id),
    [Property.OBJECT_NAME]: () => characters(name),
    [Property.OBJECT_TYPE]: () => enumerated(id.type),
    [Property.PROPERTY_LIST]: () => arrayOf([own, optional].flatMap(propertiesIn), enumerated),
    ...own,
  };
  return { id, required, optional };
}
