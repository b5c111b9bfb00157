// The open model: its history, its file, and what the server makes of it.

import { useEffect, useMemo, useState } from "react";

import { get, messageOf, path, post } from "../api";
import { useLoaded } from "../useLoaded";
import { blank, exists, Flat, Selection } from "./document";
import { pretty, Table, tableAt } from "./json";
import { layOut } from "./layout";
import { formulaWords } from "./library";

const nothing: Flat = { objects: {}, links: [] };
const undoDepth = 100;

export type Editor = ReturnType<typeof useEditor>;

export function useEditor(isSignedIn: boolean, complain: (message: string) => void) {
  const [history, setHistory] = useState({ versions: [blank], now: 0 });
  const [file, setFile] = useState({ name: "", revision: "", model: blank });
  const [name, setName] = useState("untitled");
  const [chosen, select] = useState<Selection>(null);
  /** Counts the models opened, so that one is never drawn with another's objects. */
  const [opened, setOpened] = useState(0);

  const model = history.versions[history.now];
  const text = useMemo(() => `${pretty(model)}\n`, [model]);
  const isSaved = model === file.model && (name === file.name || model === blank);
  useEffect(() => {
    window.onbeforeunload = isSaved ? null : (event) => event.preventDefault();
  }, [isSaved]);

  const isEmpty = Object.keys(tableAt(model, ["objects"])).length === 0;
  const ask = async <Reply>(verb: string) =>
    isSignedIn && !isEmpty
      ? post<Reply>(path`/models/${name || "untitled"}/${verb}`, { text })
      : null;
  const inputs = [text, name, isSignedIn, opened];
  const flattened = useLoaded(async () => ({ opened, flat: await ask<Flat>("flatten") }), inputs);
  const checked = useLoaded(() => ask<{ statistics: Record<string, string[]> }>("check"), inputs);
  const flat = (flattened.value?.opened === opened && flattened.value.flat) || nothing;

  // An undo may take away what was selected.
  const selection = chosen && exists(chosen, model, flat) ? chosen : null;

  const words = useMemo(
    () => [
      ...["parameters", "variables", "tables"].flatMap((key) => Object.keys(tableAt(flat, [key]))),
      ...formulaWords,
      ...Object.entries(checked.value?.statistics ?? {}).flatMap(([object, keys]) =>
        keys.map((key) => `${object}.${key}`),
      ),
    ],
    [flat, checked.value],
  );
  const layout = useMemo(() => layOut(model, flat), [model, flat]);

  /** Whether it was done. `change` may throw, to say why not. */
  const edit = (change: (model: Table) => Table) => {
    try {
      change(model);
    } catch (error) {
      complain(messageOf(error));
      return false;
    }
    // A field that loses the focus may have made an edit that `model` does not show yet.
    setHistory(({ versions, now }) => {
      const kept = versions.slice(Math.max(0, now - undoDepth), now + 1);
      return { versions: [...kept, change(versions[now])], now: kept.length };
    });
    return true;
  };

  const travel = (steps: number) =>
    history.versions[history.now + steps] &&
    (() => setHistory({ ...history, now: history.now + steps }));

  /** An empty name gives a new model. */
  const open = async (name: string) => {
    if (!isSaved && !confirm("Discard the changes to this model?")) return;
    const { document, revision } = name
      ? await get<{ document: Table; revision: string }>(path`/models/${name}`)
      : { document: blank, revision: "" };
    setHistory({ versions: [document], now: 0 });
    setFile({ name, revision, model: document });
    setName(name || "untitled");
    select(null);
    setOpened((count) => count + 1);
  };

  const save = async () => {
    if (!name) throw new Error("Give the model a name first.");
    const replaced = name === file.name ? file.revision : "";
    const { revision } = await post<{ revision: string }>(path`/models/${name}`, {
      text,
      revision: replaced,
    });
    setFile({ name, revision, model });
  };

  return {
    model,
    text,
    flat,
    layout,
    words,
    name,
    setName,
    file,
    isSaved,
    selection,
    select,
    edit,
    open,
    save,
    undo: travel(-1),
    redo: travel(1),
    /** Changes when another model is ready to be drawn. */
    shown: flattened.value?.opened,
    /** As "objects.M1.time: cause and remedy". */
    problem: (flattened.error ?? checked.error)?.replace(/^.*?\.json(:\d+)?: /, ""),
  };
}
