import { DependencyList, useEffect, useRef, useState } from "react";

import { messageOf } from "./api";

/**
 * What `load` gives, loaded again when `inputs` change, and `every` so many milliseconds. One load
 * runs at a time, and the last value stays through the next load and through a failure.
 */
export function useLoaded<Value>(load: () => Promise<Value>, inputs: DependencyList, every = 0) {
  const [state, setState] = useState<{ value?: Value; error?: string }>({});
  const turn = useRef(Promise.resolve());
  useEffect(() => {
    let isWanted = true;
    let timer = 0;
    const refresh = async () => {
      if (!isWanted) return;
      try {
        setState({ value: await load() });
      } catch (error) {
        if (isWanted) setState(({ value }) => ({ value, error: messageOf(error) }));
      }
      if (every > 0 && isWanted) timer = setTimeout(enqueue, every);
    };
    const enqueue = () => (turn.current = turn.current.then(refresh));
    enqueue();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [...inputs, every]);
  return state;
}
