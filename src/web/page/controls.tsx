import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { CommandAnswer } from '../../gateway/command.ts';
import { ask, type Failure, pathOf } from './client.ts';
import { Overrides, type RoomProps } from './room-parts.tsx';
import { SignIn } from './sign-in.tsx';
import { unbroken } from './words.ts';

const DURATIONS = { 15: '15 minutes', 30: '30 minutes', 60: '1 hour', 120: '2 hours', 240: '4 hours' };
const WARMER_BY_K = 1;
/** This is the most that a command may ask for. */
const WARMEST_C = 26;

export function Controls({ room, site, onChange }: RoomProps & { onChange(): void }): VNode {
  const [minutes, setMinutes] = useState(30);
  const [fault, setFault] = useState('');
  const [isHeldBack, setIsHeldBack] = useState(false);
  const button = (label: string, command: object, isOfUse = true): VNode => {
    const send = (): void => {
      setFault('');
      setIsHeldBack(false);
      ask<CommandAnswer>(pathOf('command', { room: room.name }), command)
        .then((answer) => setIsHeldBack(answer.heldBack !== undefined))
        .catch(({ message }: Failure) => setFault(message))
        .finally(onChange);
    };
    return (
      <button type="button" disabled={room.stale || !isOfUse} onClick={send}>
        {label}
      </button>
    );
  };
  const hasMotor = room.window !== null && !room.advice;
  // The step starts from the air or the limit, whichever is higher, or a room above its limit would get no heat.
  const warmerC = Math.round(Math.max(room.heatToC ?? 0, room.temperature ?? 0)) + WARMER_BY_K;
  const heatToC = Math.min(WARMEST_C, warmerC);
  const hasOverride =
    (room.overrideUntil ??
      room.heatUntil ??
      room.quietUntil ??
      room.shadeUntil ??
      room.boostUntil ??
      null) !== null;

  return (
    <section class="card">
      <div class="title">
        <h2>Change it</h2>
        {site.right === 'control' && (
          <label>
            for{' '}
            <select value={minutes} onChange={({ currentTarget }) => setMinutes(Number(currentTarget.value))}>
              {Object.entries(DURATIONS).map(([value, label]) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </select>
          </label>
        )}
      </div>
      {site.right === 'control' ? (
        <div class="commands">
          {hasMotor && button('Open', { window: 1, minutes })}
          {hasMotor && button('Shut', { window: 0, minutes })}
          {room.shade !== undefined && button('Shade down', { shade: 1, minutes })}
          {room.shade !== undefined && button('Shade up', { shade: 0, minutes })}
          {room.fan !== null && button('Boost', { boost: true, minutes })}
          {room.heating !== null && button('Warmer', { heatToC, minutes }, heatToC >= (room.heatToC ?? 0))}
          {(room.window ?? room.fan) !== null && button('Quiet', { quiet: true, minutes })}
        </div>
      ) : (
        <SignIn label="Control password" onDone={onChange} />
      )}
      <Overrides room={room} site={site} />
      {!hasOverride && <p class="muted">The room runs itself. A change ends when its time is up.</p>}
      {hasOverride && room.mode === 'safety' && (
        <p class={isHeldBack ? 'fault' : 'muted'} role="status">
          {isHeldBack
            ? `Safety holds this back. ${unbroken(room.reason)}`
            : 'Safety comes first, and may hold this back.'}
        </p>
      )}
      {hasOverride && site.right === 'control' && button('Back to automatic', { mode: 'auto' })}
      {room.preferences && site.right === 'control' && button('Reset preferences', { reset: 'preferences' })}
      <p class="fault" role="alert">
        {fault}
      </p>
    </section>
  );
}
