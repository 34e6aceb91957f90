import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { CommandAnswer } from '../../gateway/command.ts';
import { MINUTE_MS } from '../../time/clock.ts';
import type { RoomAnswer } from '../answers.ts';
import { Outcome, useAction } from './action.tsx';
import { ask, pathOf } from './client.ts';
import type { RoomProps } from './room-parts.tsx';
import { SignInToControl } from './sign-in.tsx';
import { t } from './translate.ts';
import { amount, timeText, unbroken } from './words.ts';

const DURATIONS_MINUTES = [15, 30, 60, 120, 240];
const STEP_K = 1;
/** This is the most that a command may ask for. */
export const WARMEST_C = 26;
/** No number of presses makes a room too cold to sit in. */
export const COOLEST_C = 16;

export function Duration({ minutes, onChange }: { minutes: number; onChange(minutes: number): void }): VNode {
  return (
    <select value={minutes} onChange={({ currentTarget }) => onChange(Number(currentTarget.value))}>
      {DURATIONS_MINUTES.map((value) => (
        <option key={value} value={value}>
          {value < 60 ? t('minutes', { count: value }) : t('hours', { count: value / 60 })}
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
  const until = (time: string): { time: string; left: string } => {
    const minutes = Math.max(0, Math.ceil((Date.parse(time) - Date.parse(site.time)) / MINUTE_MS));
    const left = minutes < 120 ? amount(minutes, 'min') : amount(minutes / 60, 'h');
    return { time: timeText(time, site.timezone, 'clock'), left };
  };
  const moment = (time: string): string => timeText(time, site.timezone, 'moment');
  const entry = (text: string, ...ending: [] | [string, object]): ReturnType<typeof overridesOf>[number] =>
    ending.length === 0 ? { text } : { text, ending };
  const { overrideUntil, heatUntil, quietUntil, shadeUntil, boostUntil, awayUntil } = room;
  const heatTo = amount(room.heatToC, '°C', 1);
  return [
    room.locked && entry(t('lockedForService')),
    overrideUntil && entry(t('windowUntil', until(overrideUntil)), t('endWindow'), { end: 'window' }),
    shadeUntil && entry(t('shadeUntil', until(shadeUntil)), t('endShade'), { end: 'shade' }),
    boostUntil && entry(t('boostUntil', until(boostUntil)), t('endBoost'), { end: 'boost' }),
    heatUntil &&
      entry(t('heatUntil', { temperature: heatTo, ...until(heatUntil) }), t('endHeating'), {
        end: 'heatToC',
      }),
    quietUntil && entry(t('quietUntil', until(quietUntil)), t('endQuiet'), { end: 'quiet' }),
    !quietUntil && room.quiet && entry(t('quietHours')),
    awayUntil && entry(t('awayUntil', { time: moment(awayUntil) }), t('endAway'), { away: false }),
    site.awayUntil && entry(t('buildingAwayUntil', { time: moment(site.awayUntil) })),
    (awayUntil ?? site.awayUntil) && room.isInUse && entry(t('awayButUsed')),
    room.adapted && entry(room.adapted, t('endAdapted'), { reset: 'preferences' }),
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
    last?.label === t('cooler') &&
    room.heatUntil &&
    (room.temperature ?? 0) > (room.heatToC ?? 0) + 2 * STEP_K;

  return (
    <section class="card">
      <div class="title">
        <h2>{t('changeIt')}</h2>
        {mayCommand && (
          // biome-ignore lint/a11y/noLabelWithoutControl: Duration is a select.
          <label>
            {t('forDuration')} <Duration minutes={minutes} onChange={setMinutes} />
          </label>
        )}
      </div>
      {mayCommand ? (
        <div class="commands">
          {hasMotor && button(t('open'), { window: 1, minutes })}
          {hasMotor && button(t('shut'), { window: 0, minutes })}
          {room.heating !== null &&
            button(t('warmer'), { heatToC: warmerC, minutes }, warmerC >= (room.heatToC ?? 0))}
          {room.heating !== null && button(t('cooler'), { heatToC: coolerC, minutes }, coolerC >= COOLEST_C)}
          {room.shade !== undefined && button(t('shadeDown'), { shade: 1, minutes })}
          {room.shade !== undefined && button(t('shadeUp'), { shade: 0, minutes })}
          {room.fan !== null && button(t('boost'), { boost: true, minutes })}
          {(room.window ?? room.fan) !== null && button(t('quiet'), { quiet: true, minutes })}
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
              {ending && mayCommand && button(...ending, true, t('end'))}
            </li>
          ))}
      </ul>
      {isStillWarm && <p class="muted">{t('stillWarm')}</p>}
      {!hasOverride && <p class="muted">{room.mode === 'override' ? t('followsBms') : t('runsItself')}</p>}
      {hasOverride && room.mode === 'safety' && (
        <p class={last?.heldBack ? 'fault' : 'muted'} role="status">
          {last?.heldBack ? t('heldBack', { reason: unbroken(room.reason) }) : t('mayBeHeldBack')}
        </p>
      )}
      {hasOverride && mayCommand && button(t('backToAutomatic'), { mode: 'auto' })}
    </section>
  );
}
