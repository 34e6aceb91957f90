import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { GroupAnswer } from '../../gateway/command.ts';
import { DAY_MS, isoTime } from '../../time/clock.ts';
import { Zone } from '../../time/zone.ts';
import type { RoomAnswer, RoomsAnswer } from '../answers.ts';
import { Outcome, useAction } from './action.tsx';
import { ask, pathOf } from './client.ts';
import { COOLEST_C, Duration, WARMEST_C } from './controls.tsx';
import { RoomLinks } from './problems.tsx';
import { SignInToControl } from './sign-in.tsx';
import { t } from './translate.ts';
import { amount, timeText, unbroken } from './words.ts';

const MAX_AWAY_DAYS = 365;
const TEMPERATURES_C = Array.from({ length: WARMEST_C - COOLEST_C + 1 }, (_, step) => COOLEST_C + step);

interface Choice {
  label: string;
  command: object;
  /** Says whether a room has the equipment. Without it, the command suits every room and takes no minutes. */
  suits?(room: RoomAnswer): boolean;
}

const hasWindow = ({ window }: RoomAnswer): boolean => window !== null;
const hasShade = ({ shade }: RoomAnswer): boolean => shade !== undefined;

const CHOICES = {
  away: { label: t('goAway'), command: { away: true } },
  back: { label: t('backInUse'), command: { away: false } },
  shut: { label: t('shutAll'), command: { window: 0 }, suits: hasWindow },
  open: { label: t('openAll'), command: { window: 1 }, suits: hasWindow },
  heat: { label: t('heatToATemperature'), command: {}, suits: ({ heating }) => heating !== null },
  down: { label: t('lowerTheShades'), command: { shade: 1 }, suits: hasShade },
  up: { label: t('raiseTheShades'), command: { shade: 0 }, suits: hasShade },
  boost: { label: t('boostTheFans'), command: { boost: true }, suits: ({ fan }) => fan !== null },
  quiet: { label: t('quiet'), command: { quiet: true }, suits: () => true },
  auto: { label: t('backToAutomatic'), command: { mode: 'auto' } },
} satisfies Record<string, Choice>;

interface GroupProps {
  site: RoomsAnswer;
  /** With none, it is the whole building. */
  group: string | undefined;
  rooms: RoomAnswer[];
  onChange(): void;
}

/** A choice and a press are two steps, so that no slip of a thumb moves motors in rooms that are out of sight. */
export function GroupControls(props: GroupProps): VNode {
  const { site, group, onChange } = props;
  return (
    <details class="card">
      <summary>{group === undefined ? t('changeTheWholeBuilding') : t('changeGroup', { group })}</summary>
      {site.right === 'view' ? <SignInToControl site={site} onDone={onChange} /> : <GroupForm {...props} />}
    </details>
  );
}

function GroupForm({ site, group, rooms, onChange }: GroupProps): VNode {
  const zone = new Zone(site.timezone);
  const nowWallMs = Date.parse(site.time);
  const dateIn = (days: number): string => isoTime(zone.localMs(nowWallMs) + days * DAY_MS).slice(0, 10);
  const [key, setKey] = useState<keyof typeof CHOICES | ''>('');
  const [minutes, setMinutes] = useState(30);
  const [answer, setAnswer] = useState<GroupAnswer>();
  const action = useAction();
  const choice: Choice | undefined = key ? CHOICES[key] : undefined;
  const suited = ({ suits }: Choice): RoomAnswer[] => (suits ? rooms.filter(suits) : rooms);
  const count = choice ? suited(choice).length : rooms.length;
  // A group cannot come back by itself while the whole building is away.
  const isOffered = (each: Choice): boolean =>
    each === CHOICES.back
      ? site.awayUntil
        ? group === undefined
        : rooms.some(({ awayUntil }) => awayUntil)
      : suited(each).length > 0;

  const submit = (event: Event): void => {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    const command = {
      ...choice?.command,
      ...(choice?.suits && { minutes }),
      ...(key === 'heat' && { heatToC: Number(form.get('heatToC')) }),
      ...(key === 'away' && {
        days: (zone.wallMs(Date.parse(String(form.get('back')))) - nowWallMs) / DAY_MS,
      }),
    };
    action.run('send', async () => {
      setAnswer(undefined);
      setAnswer(await ask<GroupAnswer>(pathOf('group-command', { group }), command).finally(onChange));
      setKey('');
    });
  };

  return (
    <form class="group-form" onSubmit={submit}>
      <label>
        {t('whatToDo')}
        <select
          required
          value={key}
          onChange={({ currentTarget }) => {
            setKey(currentTarget.value as typeof key);
            setAnswer(undefined);
          }}
        >
          <option value="">{t('choose')}</option>
          {Object.entries(CHOICES).map(
            ([value, each]) =>
              isOffered(each) && (
                <option key={value} value={value}>
                  {each.label}
                </option>
              ),
          )}
        </select>
      </label>
      {key === 'away' && (
        <label>
          {t('firstDayBack')}
          <input
            type="date"
            name="back"
            required
            defaultValue={dateIn(1)}
            min={dateIn(1)}
            max={dateIn(MAX_AWAY_DAYS)}
          />
        </label>
      )}
      {key === 'heat' && (
        <label>
          {t('temperature')}
          <select name="heatToC" required>
            <option value="">{t('choose')}</option>
            {TEMPERATURES_C.map((celsius) => (
              <option key={celsius} value={celsius}>
                {amount(celsius, '°C')}
              </option>
            ))}
          </select>
        </label>
      )}
      {choice?.suits && (
        // biome-ignore lint/a11y/noLabelWithoutControl: Duration is a select.
        <label>
          {t('howLong')} <Duration minutes={minutes} onChange={setMinutes} />
        </label>
      )}
      <button type="submit" class="primary" aria-busy={action.waitingFor !== undefined}>
        {t('sendToRooms', { count })}
      </button>
      {key === 'away' && <p class="muted">{t('awayHint')}</p>}
      <div role="status">{answer && <Result answer={answer} rooms={rooms} />}</div>
      <Outcome action={action} />
    </form>
  );
}

function Result({ answer, rooms }: { answer: GroupAnswer; rooms: RoomAnswer[] }): VNode {
  const { accepted, heldBack, refused } = answer;
  const doneCount = accepted.length - heldBack.length;
  const exceptions = (heading: string, listed: GroupAnswer['refused']): VNode | undefined => {
    const names = new Set(listed.map(({ room }) => room));
    return (
      listed[0] && (
        <div class="notice stuffy">
          <div>
            <strong>{heading}</strong> <RoomLinks rooms={rooms.filter(({ name }) => names.has(name))} />
            <p>{unbroken(listed[0].reason)}</p>
          </div>
        </div>
      )
    );
  };
  return (
    <>
      {doneCount > 0 && <p class="notice fresh">{t('roomsAccepted', { count: doneCount })}</p>}
      {exceptions(t('heldBackForSafety'), heldBack)}
      {exceptions(t('refused'), refused)}
    </>
  );
}

/** A forgotten "away" is a cold Monday, so it stands at the top with its own way out. */
export function AwayNotice({ site, onChange }: Pick<GroupProps, 'site' | 'onChange'>): VNode | null {
  const action = useAction();
  const ends = site.rooms.flatMap(({ awayUntil }) => awayUntil ?? []).sort();
  const end = site.awayUntil ?? ends.at(-1);
  if (!end) return null;
  const time = timeText(end, site.timezone, 'moment');
  const text = site.awayUntil
    ? t('buildingAwayNotice', { time })
    : t('roomsAway', { count: ends.length, time });
  const comeBack = (): Promise<unknown> => ask(pathOf('group-command'), { away: false }).finally(onChange);
  return (
    <div class="away">
      <span>{text}</span>
      {site.right !== 'view' && (
        <button
          type="button"
          aria-busy={action.waitingFor !== undefined}
          onClick={() => action.run('back', comeBack)}
        >
          {t('allBackInUse')}
        </button>
      )}
      <Outcome action={action} />
    </div>
  );
}
