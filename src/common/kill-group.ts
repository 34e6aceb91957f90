/** Ends a child that was spawned `detached`, and all that it started. One that never started has no id. */
export function killGroup(pid: number | undefined): void {
  try {
    if (pid !== undefined) process.kill(-pid, 'SIGKILL');
  } catch {
    // The whole group has gone already.
  }
}
