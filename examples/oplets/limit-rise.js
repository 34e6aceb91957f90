// A step for a room's chain, which lets a value rise only so far from one sample to the next:
// { "oplet": "module", "quantity": "co2", "file": "limit-rise.js", "options": { "most": 200 } }
export default ({ most }, { pipe }) =>
  pipe((emit) => {
    let last = Number.POSITIVE_INFINITY;
    return (value) => {
      last = Math.min(value, last + most);
      emit(last);
    };
  });
