export const file = {
  name: 'File',
  places: ['copies', 'checked'],
  transitions: {
    replicate: { from: 'Created', to: { copies: 3 } },
    check: { from: 'copies', to: 'checked' },
    send: { from: 'checked', to: 'checked', starts: 'Transfer' },
    join: { from: { checked: 3 }, to: 'Terminated' },
  },
};

export const transfer = {
  name: 'Transfer',
  places: ['moving'],
  transitions: { begin: { from: 'Created', to: 'moving' }, arrive: { from: 'moving', to: 'Terminated' } },
};
