import {
  type BACNetObjectID,
  ConfirmedServiceChoice,
  ErrorClass,
  ErrorCode,
  PduType,
  PropertyIdentifier as Property,
  UnconfirmedServiceChoice,
} from '@bacnet-js/client';
import type { Cell, Store } from '../store/store.ts';
import { type Clock, every, MINUTE_MS, SECOND_MS, type Timer } from '../time/clock.ts';
import { TimerSet } from '../time/timer-set.ts';
import {
  apduOf,
  constructed,
  contextObjectId,
  contextUnsigned,
  type Encoder,
  octets,
  Refusal,
  sequence,
  unsigned,
} from './encoding.ts';
import { type Link, type Peer, peerKey } from './link.ts';
import type { NumberedPoint } from './numbering.ts';
import {
  APDU_RETRIES,
  APDU_TIMEOUT_MS,
  encodeFlags,
  encodeValue,
  type Objects,
  type Status,
} from './objects.ts';

const MAX_SUBSCRIPTIONS = 10_000;
const MAX_SUBSCRIBERS = 64;
const SCAN_MS = SECOND_MS;
/** So many notifications may be on their way to one subscriber, or a burst would overflow its socket. */
const MAX_IN_FLIGHT = 16;
const UNCONFIRMED_FLIGHT_MS = 20;
/** A subscriber that has not answered is left alone for this long. */
const REST_MS = MINUTE_MS;
/** It says that an answer may have 1,476 bytes. */
const ACCEPTS_FULL_APDU = 0x05;
/** A change of exactly the increment can fall just short of it in floating point. */
const ROUNDING = 1e-6;

export interface SubscriptionRequest {
  peer: Peer;
  processId: number;
  object: BACNetObjectID;
  isConfirmed: boolean;
  /** 0 means no end. */
  lifetimeSeconds: number;
}

interface Subscription {
  request: SubscriptionRequest;
  endsAtMs: number;
  /** It is absent while a notification is owed whatever the value. */
  told: Status | undefined;
  isInFlight: boolean;
}

interface Subscriber {
  subscriptions: Map<string, Subscription>;
  due: Set<Subscription>;
  /** Each ends one notification's flight, by its invoke id. */
  landings: Map<number, () => void>;
  lastInvokeId: number;
  restsUntilMs: number;
}

function keyOf({ processId, object }: Pick<SubscriptionRequest, 'processId' | 'object'>): string {
  return `${processId}/${object.type}/${object.instance}`;
}

function hasChanged({ unit }: NumberedPoint, told: Status, now: Status): boolean {
  if (told.isFault !== now.isFault || told.isOverridden !== now.isOverridden) return true;
  if (!unit) return told.value !== now.value;
  return Math.abs(Number(now.value) - Number(told.value)) >= unit.covIncrement - ROUNDING;
}

/** Tells subscribers of each change of value (COV). They are saved, or a restart would freeze a BMS's values unseen. */
export class Subscriptions {
  private readonly subscribers = new Map<string, Subscriber>();
  private readonly saved: Cell<SubscriptionRequest[]>;
  private readonly timers: TimerSet;
  private readonly scanning: Timer;
  private count = 0;
  private isUnsaved = false;

  constructor(private readonly parts: { objects: Objects; link: Link; store: Store; clock: Clock }) {
    this.timers = new TimerSet(parts.clock);
    this.saved = parts.store.cell('bacnet/subscriptions');
    for (const request of this.saved.get() ?? [])
      if (parts.link.admits(request.peer)) this.subscribe(request);
    this.scanning = every(parts.clock, SCAN_MS, () => this.scan());
  }

  /** The first notification follows at the next turn, behind the answer to the request. */
  subscribe(request: SubscriptionRequest): void {
    const { peer, isConfirmed, lifetimeSeconds } = request;
    const known = this.subscribers.get(peerKey(peer));
    const before = known?.subscriptions.get(keyOf(request));
    if (!before && (this.count >= MAX_SUBSCRIPTIONS || (!known && this.subscribers.size >= MAX_SUBSCRIBERS)))
      throw new Refusal(ErrorClass.RESOURCES, ErrorCode.NO_SPACE_TO_ADD_LIST_ELEMENT);
    const subscriber: Subscriber = known ?? {
      subscriptions: new Map(),
      due: new Set(),
      landings: new Map(),
      lastInvokeId: 0,
      restsUntilMs: 0,
    };
    const endsAtMs =
      this.parts.clock.monotonicMs() + (lifetimeSeconds * SECOND_MS || Number.POSITIVE_INFINITY);
    const subscription = { request, endsAtMs, told: undefined, isInFlight: false };
    if (before) subscriber.due.delete(before);
    else this.count += 1;
    this.isUnsaved ||=
      before?.request.isConfirmed !== isConfirmed || before.request.lifetimeSeconds !== lifetimeSeconds;
    this.subscribers.set(peerKey(peer), subscriber);
    subscriber.subscriptions.set(keyOf(request), subscription);
    subscriber.due.add(subscription);
    subscriber.restsUntilMs = 0;
    this.timers.after(0, () => this.sendDue(subscriber));
  }

  cancel(request: Pick<SubscriptionRequest, 'peer' | 'processId' | 'object'>): void {
    const subscriber = this.subscribers.get(peerKey(request.peer));
    const subscription = subscriber?.subscriptions.get(keyOf(request));
    if (!subscriber || !subscription) return;
    subscriber.subscriptions.delete(keyOf(request));
    subscriber.due.delete(subscription);
    if (subscriber.subscriptions.size === 0) this.subscribers.delete(peerKey(request.peer));
    this.count -= 1;
    this.isUnsaved = true;
  }

  /** Any answer ends the retries. An error is how a subscriber says that it no longer knows of the subscription. */
  hearAnswer(peer: Peer, invokeId: number): void {
    this.subscribers.get(peerKey(peer))?.landings.get(invokeId)?.();
  }

  /** Encodes the device's list of active subscriptions. */
  active(): Encoder {
    return sequence(this.describeEach());
  }

  close(): void {
    this.scanning.cancel();
    this.timers.cancelAll();
    this.save();
  }

  private *all(): Iterable<Subscription> {
    for (const { subscriptions } of this.subscribers.values()) yield* subscriptions.values();
  }

  private *describeEach(): Iterable<Encoder> {
    for (const subscription of this.all()) {
      const { peer, processId, object, isConfirmed } = subscription.request;
      const mac = peer.routed?.adr ?? [
        ...peer.address.split('.').map(Number),
        peer.port >> 8,
        peer.port & 0xff,
      ];
      const recipient = constructed(0, constructed(1, unsigned(peer.routed?.net ?? 0), octets(mac)));
      yield constructed(0, recipient, contextUnsigned(1, processId));
      yield constructed(1, contextObjectId(0, object), contextUnsigned(1, Property.PRESENT_VALUE));
      yield contextUnsigned(2, Number(isConfirmed));
      yield contextUnsigned(3, this.secondsLeftOf(subscription));
    }
  }

  private secondsLeftOf({ endsAtMs }: Subscription): number {
    if (!Number.isFinite(endsAtMs)) return 0;
    return Math.max(1, Math.floor((endsAtMs - this.parts.clock.monotonicMs()) / SECOND_MS));
  }

  private save(): void {
    if (this.isUnsaved) this.saved.set([...this.all()].map(({ request }) => request));
    this.isUnsaved = false;
  }

  private scan(): void {
    const { objects, clock } = this.parts;
    const nowMs = clock.monotonicMs();
    for (const subscriber of this.subscribers.values()) {
      for (const subscription of subscriber.subscriptions.values()) {
        const { request, told, endsAtMs, isInFlight } = subscription;
        const point = objects.pointAt(request.object);
        if (!point || nowMs >= endsAtMs) this.cancel(request);
        // A newer value waits for the last to land, or a retry could overtake it.
        else if (!isInFlight && (!told || hasChanged(point, told, objects.statusOf(point))))
          subscriber.due.add(subscription);
      }
      this.sendDue(subscriber);
    }
    this.save();
  }

  private sendDue(subscriber: Subscriber): void {
    const { objects, link, clock } = this.parts;
    if (!link.isListening || clock.monotonicMs() < subscriber.restsUntilMs) return;
    for (const subscription of subscriber.due) {
      if (subscriber.landings.size >= MAX_IN_FLIGHT) return;
      subscriber.due.delete(subscription);
      const point = objects.pointAt(subscription.request.object);
      if (point) this.notify(subscriber, subscription, point);
    }
  }

  private notify(subscriber: Subscriber, subscription: Subscription, point: NumberedPoint): void {
    const { objects, link, clock } = this.parts;
    const { peer, processId, isConfirmed } = subscription.request;
    do subscriber.lastInvokeId = (subscriber.lastInvokeId + 1) % 256;
    while (subscriber.landings.has(subscriber.lastInvokeId));
    const invokeId = subscriber.lastInvokeId;
    const status = objects.statusOf(point);
    const apdu = apduOf(
      isConfirmed
        ? [
            PduType.CONFIRMED_REQUEST,
            ACCEPTS_FULL_APDU,
            invokeId,
            ConfirmedServiceChoice.CONFIRMED_COV_NOTIFICATION,
          ]
        : [PduType.UNCONFIRMED_REQUEST, UnconfirmedServiceChoice.UNCONFIRMED_COV_NOTIFICATION],
      contextUnsigned(0, processId),
      contextObjectId(1, objects.deviceId),
      contextObjectId(2, point),
      contextUnsigned(3, this.secondsLeftOf(subscription)),
      constructed(
        4,
        contextUnsigned(0, Property.PRESENT_VALUE),
        constructed(2, encodeValue(point, status.value)),
        contextUnsigned(0, Property.STATUS_FLAGS),
        constructed(2, encodeFlags(status)),
      ),
    );
    let timer: Timer;
    const land = (): void => {
      timer.cancel();
      subscription.isInFlight = false;
      subscriber.landings.delete(invokeId);
      this.sendDue(subscriber);
    };
    const giveUp = (): void => {
      subscription.told = undefined;
      subscriber.restsUntilMs = clock.monotonicMs() + REST_MS;
      land();
    };
    const send = (retries: number): void => {
      link.send(apdu, peer);
      const next = retries > 0 ? () => send(retries - 1) : giveUp;
      timer = isConfirmed
        ? this.timers.after(APDU_TIMEOUT_MS, next)
        : this.timers.after(UNCONFIRMED_FLIGHT_MS, land);
    };
    subscription.told = status;
    subscription.isInFlight = true;
    subscriber.landings.set(invokeId, land);
    send(APDU_RETRIES);
  }
}
