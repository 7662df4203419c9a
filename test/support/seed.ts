import fc from 'fast-check';

// Property tests are quick and repeatable. FUZZ_SECONDS=60 runs each for that long on new seeds instead.
const seconds = Number(process.env.FUZZ_SECONDS);
fc.configureGlobal(seconds ? { numRuns: Infinity, interruptAfterTimeLimit: seconds * 1000 } : { seed: 20270102 });

/** Options for a property that needs another number of runs than the usual hundred. */
export const runs = (numRuns) => (seconds ? {} : { numRuns });
