import { useEffect, useMemo, useRef, useState } from "react";

import { messageOf, path, post } from "../api";
import { figure } from "../format";
import { Tabs } from "../widgets";
import { Charts, Ensemble } from "./Charts";
import { Console, Message } from "./Console";
import { DataLinks } from "./DataLinks";
import { essenceOf } from "./document";
import { Floor, Locate } from "./Floor";
import { toField } from "./json";
import { Properties, removeSelection } from "./Properties";
import { Runner } from "./runner";
import { Sidebar } from "./Sidebar";
import { Source } from "./Source";
import { FileTools, RunTools } from "./Toolbar";
import { useEditor } from "./useEditor";

const panels = ["Charts", "Console", "Data links", "JSON"] as const;

export function PlantPage({ isShown, isSignedIn }: { isShown: boolean; isSignedIn: boolean }) {
  const [panel, setPanel] = useState<(typeof panels)[number]>("Charts");
  const [messages, setMessages] = useState<Message[]>([]);
  const say = (message: Message) => setMessages((earlier) => [...earlier.slice(-200), message]);
  const complain = (error: unknown) => {
    say({ text: messageOf(error), isFault: true });
    setPanel("Console");
  };
  const editor = useEditor(isSignedIn, complain);
  const [runner] = useState(() => new Runner(complain));
  const [seed, setSeed] = useState(1);
  const locate = useRef<Locate>();
  const subject = { name: editor.name || "untitled", text: editor.text, seed };
  const unit = toField(editor.model.time_unit) || "s";

  // Figures are never shown beside a model that did not give them.
  const essence = useMemo(() => `${seed} ${essenceOf(editor.model)}`, [seed, editor.model]);
  useEffect(() => void runner.reset(), [essence]);
  const [ensemble, setEnsemble] = useState<{ essence: string; result: Ensemble }>();
  const [isReplicating, setReplicating] = useState(false);

  const save = async () => {
    await editor.save();
    say({ text: `Saved ${editor.name}.json` });
  };
  const replicate = async () => {
    setReplicating(true);
    try {
      if (!editor.isSaved) await save();
      const result = await post<Ensemble>(path`/models/${editor.name}/simulate`, { seed });
      setEnsemble({ essence, result });
      setPanel("Charts");
    } catch (error) {
      complain(error);
    }
    setReplicating(false);
  };
  const evaluate = async (formula: string) => {
    const value = await runner.evaluate(subject, formula);
    if (value !== undefined) say({ text: `${formula} = ${figure(value, 10)}` });
  };

  useEffect(() => {
    if (!isShown) return;
    const onKey = (event: KeyboardEvent) => {
      const isTyping = (event.target as Element).matches("input:not([type=range]), textarea");
      const key = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + event.key;
      if (key === "Ctrl+s" && isTyping) {
        // The field's text counts once it has lost the focus.
        (event.target as HTMLElement).blur();
        setTimeout(() => dispatchEvent(new Event("save")));
      } else if (isTyping) return;
      else if (key === "Ctrl+s") onSave();
      else if (key === "Ctrl+z") editor.undo?.();
      else if (key === "Ctrl+y" || key === "Ctrl+Z") editor.redo?.();
      else if (key === "Delete" || key === "Backspace") removeSelection(editor);
      else return;
      event.preventDefault();
    };
    const onSave = () => save().catch(complain);
    const listening = new AbortController();
    addEventListener("keydown", onKey, { signal: listening.signal });
    addEventListener("save", onSave, { signal: listening.signal });
    return () => listening.abort();
  });

  return (
    <main className="plant" hidden={!isShown}>
      <div className="toolbar">
        <FileTools
          editor={editor}
          isSignedIn={isSignedIn}
          save={() => save().catch(complain)}
          open={(name) => editor.open(name).catch(complain)}
        />
        <RunTools
          {...{ runner, subject, unit, setSeed }}
          replicate={isReplicating ? undefined : replicate}
        />
      </div>
      <Sidebar editor={editor} locate={(pointer) => locate.current!(pointer)} />
      <Floor editor={editor} runner={runner} locate={locate} />
      <section className="dock">
        <Tabs names={panels} chosen={panel} choose={setPanel} />
        {panel === "Charts" && (
          <Charts
            runner={runner}
            unit={unit}
            select={(object) => editor.select({ object })}
            ensemble={ensemble?.essence === essence ? ensemble.result : undefined}
          />
        )}
        {panel === "Console" && (
          <Console {...{ runner, messages, evaluate }} words={editor.words} />
        )}
        {panel === "Data links" && <DataLinks editor={editor} />}
        <div hidden={panel !== "JSON"}>
          <Source editor={editor} />
        </div>
      </section>
      <Properties editor={editor} runner={runner} />
    </main>
  );
}
