type Motor = 'window' | 'shade' | 'fan';

const moved = (motor: Motor): string => (motor === 'fan' ? 'run' : 'moved');

/** The refusals that a caretaker meets on the page. Those that only a programmer can cause are not translated. */
export const REFUSALS = {
  fire: (room: string, motor: Motor) =>
    `The fire input is on, so no ${motor} in room ${room} may be ${moved(motor)}.`,
  locked: (room: string, motor: Motor) =>
    `Room ${room} is locked for service, so its ${motor === 'window' ? 'windows' : motor} may not be ${moved(motor)}.`,
  noRoom: (name: string) => `There is no room named ${name}.`,
  wrongPassword: () => 'That password is wrong.',
  tooManyGuesses: () => 'Too many wrong passwords. Try again in ten minutes.',
  controlPassword: () => 'Commands need the control password.',
  editingPassword: () => 'Sign in with the editing password.',
  editingOff: () => 'Editing is off. Turn it on with "sudo casement edit-password".',
  noChange: () => 'That changes nothing.',
  staleEdit: () =>
    'Somebody else has changed the settings meanwhile, so nothing was saved. Look at them again.',
  readOnly: () =>
    'The gateway may not write its site file. Ask the installer to run "sudo casement edit-password" again.',
  notInForce: () =>
    'The site file has an edit by hand that is not in force, or a rollout is on trial. Nothing can be changed here until that ends. Ask the installer to run "sudo casement reload".',
  changeGone: () => 'That change is no longer kept, so it cannot be undone.',
  changedAgain: () => 'That has been changed again since, so it cannot be undone.',
  editingBusy: () => 'Too many are editing at once. Try again.',
  badCalendar: (fault: string) => `The calendar cannot be read. ${fault}`,
  backwardPeriod: () => 'The period ends before it starts.',
  longPeriod: (maxDays: number) => `Choose a period of ${maxDays} days at most.`,
  tooManyReadings: () =>
    'That is more readings than a spreadsheet holds. Choose one room, or a shorter period.',
  downloadBusy: () => 'Another download is being prepared. Try again in a minute.',
  downloadExpired: () => 'This download has expired. Ask for it again.',
  historyBusy: () => 'Too many are reading history. Try again.',
};
