import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { SessionAnswer } from '../answers.ts';
import { ask, type Failure, pathOf, token } from './client.ts';

export function SignIn({ label, onDone }: { label: string; onDone(): void }): VNode {
  const [fault, setFault] = useState('');
  const submit = (event: Event): void => {
    event.preventDefault();
    const password = new FormData(event.target as HTMLFormElement).get('password');
    ask<SessionAnswer>(pathOf('session'), { password }).then(
      (session) => {
        token.set(session.token);
        setFault(session.right === 'view' ? 'That password is only for looking.' : '');
        onDone();
      },
      ({ message }: Failure) => setFault(message),
    );
  };
  return (
    <form class="sign-in" onSubmit={submit}>
      <label>
        {label}
        <input name="password" type="password" autocomplete="current-password" required />
      </label>
      <button type="submit">Sign in</button>
      <p class="fault" role="alert">
        {fault}
      </p>
    </form>
  );
}
