import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { CommandAnswer } from '../../gateway/command.ts';
import { MINUTE_MS } from '../../time/clock.ts';
import type { RoomAnswer } from '../answers.ts';
import { Outcome, useAction } from './action.tsx';
import { ask, pathOf } from './client.ts';
import type { RoomProps } from './room-parts.tsx';
import { SignInToControl } from './sign-in.tsx';
import { amount, timeText, unbroken } from './words.ts';

const DURATIONS = { 15: '15 minutes', 30: '30 minutes', 60: '1 hour', 120: '2 hours', 240: '4 hours' };
const STEP_K = 1;
/** This is the most that a command may ask for. */
export const WARMEST_C = 26;
/** No number of presses makes a room too cold to sit in. */
export const COOLEST_C = 16;

export function Duration({ minutes, onChange }: { minutes: number; onChange(minutes: number): void }): VNode {
  return (
    <select value={minutes} onChange={({ currentTarget }) => onChange(Number(currentTarget.value))}>
      {Object.entries(DURATIONS).map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

/** A first step starts from the air or the limit, whichever is further that way, or it would change nothing. */
function stepsOf({ heatToC, heatUntil, temperature }: RoomAnswer): { warmerC: number; coolerC: number } {
  const limitC = heatToC ?? COOLEST_C;
  const airC = temperature ?? limitC;
  const warmerC = Math.min(WARMEST_C, Math.round(Math.max(limitC, airC)) + STEP_K);
  return { warmerC, coolerC: Math.round(heatUntil ? limitC : Math.min(limitC, airC)) - STEP_K };
}

/** Lists what people have asked of the room, each with the command that ends it alone. */
function overridesOf({
  room,
  site,
}: RoomProps): { text: string; ending?: [label: string, command: object] }[] {
  const until = (time: string): string => {
    const minutes = Math.max(0, Math.ceil((Date.parse(time) - Date.parse(site.time)) / MINUTE_MS));
    const left = minutes < 120 ? amount(minutes, 'min') : amount(minutes / 60, 'h');
    return `${timeText(time, site.timezone, 'clock')} (${left} left)`;
  };
  const moment = (time: string): string => timeText(time, site.timezone, 'moment');
  const entry = (text: string, ...ending: [] | [string, object]): ReturnType<typeof overridesOf>[number] =>
    ending.length === 0 ? { text } : { text, ending };
  const { overrideUntil, heatUntil, quietUntil, shadeUntil, boostUntil, awayUntil } = room;
  const heatTo = amount(room.heatToC, '°C', 1);
  return [
    room.locked && entry('Locked for service'),
    overrideUntil &&
      entry(`Window set by hand until ${until(overrideUntil)}`, 'End the window setting', { end: 'window' }),
    shadeUntil &&
      entry(`Shade set by hand until ${until(shadeUntil)}`, 'End the shade setting', { end: 'shade' }),
    boostUntil && entry(`Boost until ${until(boostUntil)}`, 'End the boost', { end: 'boost' }),
    heatUntil &&
      entry(`Heating to ${heatTo} until ${until(heatUntil)}`, 'End the heating setting', { end: 'heatToC' }),
    quietUntil && entry(`Quiet until ${until(quietUntil)}`, 'End the quiet', { end: 'quiet' }),
    !quietUntil && room.quiet && entry('Quiet hours'),
    awayUntil && entry(`Away until ${moment(awayUntil)}`, 'End the time away', { away: false }),
    site.awayUntil && entry(`The building is away until ${moment(site.awayUntil)}`),
    (awayUntil ?? site.awayUntil) &&
      room.isInUse &&
      entry('People may be here, so the room is aired and heated all the same.'),
    room.adapted && entry(room.adapted, 'End what the room has taken up', { reset: 'preferences' }),
  ].flatMap((each) => each || []);
}

export function Controls({ room, site, onChange }: RoomProps & { onChange(): void }): VNode {
  const [minutes, setMinutes] = useState(30);
  const [last, setLast] = useState<CommandAnswer & { label: string }>();
  const action = useAction();
  const mayCommand = site.right !== 'view';
  const button = (label: string, command: object, isOfUse = true, shown = label): VNode => {
    const send = async (): Promise<void> => {
      setLast(undefined);
      const path = pathOf('command', { room: room.name });
      setLast({ ...(await ask<CommandAnswer>(path, command).finally(onChange)), label });
    };
    return (
      <button
        type="button"
        aria-label={label}
        aria-busy={action.waitingFor === label}
        disabled={room.stale || !isOfUse}
        onClick={() => action.run(label, send)}
      >
        {shown}
      </button>
    );
  };
  const hasMotor = room.windows.length > 0;
  const { warmerC, coolerC } = stepsOf(room);
  const hasOverride = Boolean(
    room.overrideUntil ?? room.heatUntil ?? room.quietUntil ?? room.shadeUntil ?? room.boostUntil,
  );
  const isStillWarm =
    last?.label === 'Cooler' && room.heatUntil && (room.temperature ?? 0) > (room.heatToC ?? 0) + 2 * STEP_K;

  return (
    <section class="card">
      <div class="title">
        <h2>Change it</h2>
        {mayCommand && (
          // biome-ignore lint/a11y/noLabelWithoutControl: Duration is a select.
          <label>
            for <Duration minutes={minutes} onChange={setMinutes} />
          </label>
        )}
      </div>
      {mayCommand ? (
        <div class="commands">
          {hasMotor && button('Open', { window: 1, minutes })}
          {hasMotor && button('Shut', { window: 0, minutes })}
          {room.heating !== null &&
            button('Warmer', { heatToC: warmerC, minutes }, warmerC >= (room.heatToC ?? 0))}
          {room.heating !== null && button('Cooler', { heatToC: coolerC, minutes }, coolerC >= COOLEST_C)}
          {room.shade !== undefined && button('Shade down', { shade: 1, minutes })}
          {room.shade !== undefined && button('Shade up', { shade: 0, minutes })}
          {room.fan !== null && button('Boost', { boost: true, minutes })}
          {(room.window ?? room.fan) !== null && button('Quiet', { quiet: true, minutes })}
        </div>
      ) : (
        <SignInToControl site={site} onDone={onChange} />
      )}
      <Outcome action={action} />
      <ul class="overrides">
        {!room.stale &&
          overridesOf({ room, site }).map(({ text, ending }) => (
            <li key={ending?.[0] ?? text}>
              <span>{text}</span>
              {ending && mayCommand && button(...ending, true, 'End')}
            </li>
          ))}
      </ul>
      {isStillWarm && <p class="muted">The heating stays off. To cool the room sooner, open a window.</p>}
      {!hasOverride && (
        <p class="muted">
          {room.mode === 'override'
            ? 'The room follows the building management system. A change here prevails until its time is up.'
            : 'The room runs itself. A change ends when its time is up.'}
        </p>
      )}
      {hasOverride && room.mode === 'safety' && (
        <p class={last?.heldBack ? 'fault' : 'muted'} role="status">
          {last?.heldBack
            ? `Safety holds this back. ${unbroken(room.reason)}`
            : 'Safety comes first, and may hold this back.'}
        </p>
      )}
      {hasOverride && mayCommand && button('Back to automatic', { mode: 'auto' })}
    </section>
  );
}
