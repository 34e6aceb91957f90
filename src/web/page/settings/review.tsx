import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Difference } from '../../../config/editor/differences.ts';
import type { Edit } from '../../../config/editor/edit-options.ts';
import type { PreviewAnswer } from '../../editing/site-editor.ts';
import type { Failure } from '../client.ts';
import { t } from '../translate.ts';
import { addDays, KIND_TITLES, roomsText, sidesOf } from './describe.ts';
import { askEditor, useEditor } from './editor.ts';
import { Weeks } from './week.tsx';

const RELINKED: Partial<Record<Difference['kind'], string>> = {
  calendars: t('calendarRelinked'),
  alerts: t('alertRelinked'),
};

interface EditFormProps {
  /** Returns the edit that the form describes, or a sentence on what is wrong with it. */
  read(): Edit | string | Promise<Edit | string>;
  /** With this, the form offers to remove its item. */
  removal?: Edit | string | undefined;
  /** The review shows the week of this date, if that is further off than the coming one. */
  date?: string | undefined;
  /** There is nothing to fill in, so the review comes at once. */
  isReady?: boolean;
  children?: ComponentChildren;
}

/** Takes a form through its review to being saved. Nothing changes before Save is pressed. */
export function EditForm({ read, removal, date, isReady, children }: EditFormProps): VNode {
  const editor = useEditor();
  const { version, today } = editor;
  const [review, setReview] = useState<PreviewAnswer & { edit: Edit }>();
  const [{ isBusy, fault }, setState] = useState({ isBusy: false, fault: '' });
  const heading = useRef<HTMLHeadingElement>(null);
  const run = (work: () => Promise<string | undefined>): void => {
    setState({ isBusy: true, fault: '' });
    void work()
      .catch((failure: Failure) => editor.onFailure(failure))
      .then((fault = '') => setState({ isBusy: false, fault }));
  };
  const check = (readEdit: EditFormProps['read']): void =>
    run(async () => {
      const edit = await readEdit();
      if (typeof edit === 'string') return edit;
      const from =
        date && date > addDays(today, 6) ? addDays(date, -((new Date(date).getUTCDay() + 6) % 7)) : undefined;
      const answer = await askEditor<PreviewAnswer>('preview', { version, edit, from });
      if (answer.differences.length === 0) return t('nothingChanged');
      setReview({ ...answer, edit });
      return undefined;
    });
  const save = (): void =>
    run(async () => {
      editor.onSaved((await askEditor<{ id: number }>('save', { version, edit: review?.edit })).id);
      return undefined;
    });
  useEffect(() => void (isReady && check(read)), []);
  useEffect(() => {
    if (!review) return;
    heading.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [review]);

  const actions = (buttons: ComponentChildren): VNode => (
    <div class="actions">
      <p class="fault" role="alert">
        {fault}
      </p>
      {buttons}
    </div>
  );
  const submit = (event: Event): void => {
    event.preventDefault();
    check(read);
  };
  return (
    <>
      <form class="card" hidden={review !== undefined} onSubmit={submit}>
        {children}
        {!review &&
          actions(
            <>
              {removal && (
                <button type="button" disabled={isBusy} onClick={() => check(() => removal)}>
                  {t('remove')}
                </button>
              )}
              <button type="submit" class="primary" disabled={isBusy}>
                {isBusy ? t('checking') : t('review')}
              </button>
            </>,
          )}
      </form>
      {review && (
        <>
          <section class="card">
            <h2 ref={heading} tabIndex={-1}>
              {t('whatWillChange')}
            </h2>
            <Differences differences={review.differences} />
            {review.found.map(({ name, eventsAhead, remarks }) => (
              <p key={name} class={eventsAhead === 0 || remarks.length > 0 ? 'notice stuffy' : undefined}>
                {[t('eventsAhead', { days: editor.calendarDaysAhead, count: eventsAhead }), ...remarks].join(
                  ' ',
                )}
              </p>
            ))}
          </section>
          {review.differences.some(({ kind }) => kind !== 'alerts' && kind !== 'label') && (
            <Weeks first={review.weeks} edit={review.edit} rooms={roomsIn(review.differences)} />
          )}
          {actions(
            <>
              <button
                type="button"
                disabled={isBusy}
                onClick={() => (isReady ? history.back() : setReview(undefined))}
              >
                {t('goBack')}
              </button>
              <button type="button" class="primary" disabled={isBusy} onClick={save}>
                {isBusy ? t('saving') : t('save')}
              </button>
            </>,
          )}
        </>
      )}
    </>
  );
}

/** Returns nothing if any room may be concerned. */
function roomsIn(differences: Difference[]): Set<string> | undefined {
  const lists = differences.flatMap((difference) =>
    difference.kind === 'bookings'
      ? [...difference.before, ...difference.after].map(({ rooms }) => rooms)
      : [difference.kind === 'calendars' ? (difference.after ?? difference.before)?.rooms : difference.rooms],
  );
  return lists.includes(undefined) ? undefined : new Set(lists.flatMap((rooms) => rooms ?? []));
}

export function Differences({ differences }: { differences: Difference[] }): VNode {
  const editor = useEditor();
  const entry = (difference: Difference, index: number): VNode => {
    const { kind, rooms, name, isRelinked } = difference;
    const [before = [], after = []] = sidesOf(difference, editor);
    const gone = before.filter((line) => !after.includes(line));
    const added = after.filter((line) => !before.includes(line));
    const subject = name ?? (kind === 'label' ? rooms?.join(', ') : rooms && roomsText(rooms, editor));
    const [goneWord, addedWord] =
      gone.length > 0 && added.length > 0 ? [t('was'), t('becomes')] : [t('removed'), t('added')];
    return (
      <div key={index}>
        <h3>{subject ? `${KIND_TITLES[kind]} · ${subject}` : KIND_TITLES[kind]}</h3>
        <dl class="difference">
          {gone.length > 0 && <dt>{goneWord}</dt>}
          {gone.map((line) => (
            <dd key={line} class="gone">
              {line}
            </dd>
          ))}
          {added.length > 0 && <dt>{addedWord}</dt>}
          {added.map((line) => (
            <dd key={line}>{line}</dd>
          ))}
        </dl>
        {isRelinked && <p>{RELINKED[kind]}</p>}
      </div>
    );
  };
  return <>{differences.map(entry)}</>;
}
