import type { VNode } from 'preact';
import type { RoomsAnswer, SessionAnswer } from '../answers.ts';
import { Outcome, useAction } from './action.tsx';
import { ask, Failure, pathOf, token } from './client.ts';
import { t } from './translate.ts';

export function SignIn({ label, onDone }: { label: string; onDone(): void }): VNode {
  const action = useAction();
  const submit = (event: Event): void => {
    event.preventDefault();
    const password = new FormData(event.target as HTMLFormElement).get('password');
    action.run('sign in', async () => {
      const wasSignedIn = token.get() !== null;
      const session = await ask<SessionAnswer>(pathOf('session'), { password });
      token.set(session.token);
      onDone();
      if (wasSignedIn && session.right === 'view') throw new Failure(t('viewingPassword'), 403);
    });
  };
  return (
    <form class="sign-in" onSubmit={submit}>
      <label>
        {label}
        <input name="password" type="password" autocomplete="current-password" required />
      </label>
      <button type="submit" aria-busy={action.waitingFor !== undefined}>
        {t('signIn')}
      </button>
      <Outcome action={action} />
    </form>
  );
}

/** Asks for the control password, unless there is none that could work. */
export function SignInToControl({ site, onDone }: { site: RoomsAnswer; onDone(): void }): VNode {
  if (!site.takesCommands) return <p class="muted">{t('viewingOnly')}</p>;
  return <SignIn label={t('controlPassword')} onDone={onDone} />;
}
