// Editors for the keys of one table in the document.

import { KeyboardEvent, useState } from "react";

import {
  at,
  freeKey,
  fromField,
  isTable,
  Json,
  Path,
  put,
  renameKey,
  tableAt,
  toField,
} from "./json";
import { Groups, Key } from "./library";
import { Editor } from "./useEditor";

/** Takes effect on Enter or on leaving it. Tab completes the word at the caret from `words`. */
export function TextInput(props: {
  label: string;
  value: string;
  commit: (text: string) => void;
  hint?: string;
  words?: string[];
  /** Whether only Enter counts, as at a prompt. */
  isPrompt?: boolean;
}) {
  const [draft, setDraft] = useState<{ text: string; caret: number }>();
  const [marked, mark] = useState(0);
  const word = /[A-Za-z_][\w.]*$/.exec(draft?.text.slice(0, draft.caret) ?? "")?.[0];
  const offers = !word
    ? []
    : (props.words ?? [])
        .filter((each) => each.toLowerCase().startsWith(word.toLowerCase()) && each !== word)
        .slice(0, 8);

  const finish = () => {
    setDraft(undefined);
    if (draft && draft.text !== props.value) props.commit(draft.text);
  };
  const complete = (offer: string) => {
    const { text, caret } = draft!;
    setDraft({ text: text.slice(0, caret - word!.length) + offer + text.slice(caret), caret: 0 });
  };
  const onKey = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: offers.length - 1 }[event.key];
    if (event.key === "Enter") finish();
    else if (event.key === "Escape") setDraft(undefined);
    else if (event.key === "Tab" && offers.length > 0) complete(offers[marked] ?? offers[0]);
    else if (step && offers.length > 0) mark((marked + step) % offers.length);
    else return;
    event.preventDefault();
  };
  return (
    <span className="text-input">
      <input
        aria-label={props.label}
        className={props.words && "formula"}
        spellCheck={false}
        autoComplete="off"
        placeholder={props.hint}
        value={draft?.text ?? props.value}
        title={props.value || props.hint}
        onKeyDown={onKey}
        onBlur={props.isPrompt ? undefined : finish}
        onChange={({ target }) => {
          setDraft({ text: target.value, caret: target.selectionStart ?? 0 });
          mark(0);
        }}
      />
      {offers.length > 0 && (
        <ul role="listbox" onMouseDown={(event) => event.preventDefault()}>
          {offers.map((offer, i) => (
            <li
              key={offer}
              role="option"
              aria-selected={i === marked}
              onClick={() => complete(offer)}
            >
              {offer}
            </li>
          ))}
        </ul>
      )}
    </span>
  );
}

/** A table in the document, and that table with all it inherits. */
export interface Scope {
  editor: Editor;
  path: Path;
  whole?: Json;
  /** How the server's messages name it, such as "objects.M1.". */
  prefix: string;
}

const setter =
  ({ editor, path }: Scope, key: Path) =>
  (value?: Json) =>
    editor.edit((model) => put(model, [...path, ...key], value, path.length));

function TableField({ scope, name }: { scope: Scope; name: string }) {
  const { editor } = scope;
  const key = name.split(".");
  const own = tableAt(editor.model, [...scope.path, ...key]);
  const whole = tableAt(scope.whole, key);
  const rename = (from: string, to: string) =>
    to && !Object.hasOwn(own, to) && setter(scope, key)(renameKey(own, from, to));
  return (
    <div className="table-field">
      <span>{key.at(-1)!.replace("_", " ")}</span>
      <button
        aria-label={`Add to ${name}`}
        onClick={() => setter(scope, [...key, freeKey(own, "name")])(1)}
      >
        +
      </button>
      {Object.keys({ ...whole, ...own }).map((entry) => {
        // One with a unit is edited by its value.
        const tail =
          isTable(at(own, [entry])) && at(own, [entry, "value"]) !== undefined ? ["value"] : [];
        const set = setter(scope, [...key, entry, ...tail]);
        return (
          <div key={entry}>
            <TextInput label={`Name in ${name}`} value={entry} commit={(to) => rename(entry, to)} />
            <TextInput
              label={`${name}.${entry}`}
              value={toField(at(own, [entry, ...tail]))}
              hint={toField(at(whole, [entry]))}
              words={editor.words}
              commit={(text) => set(fromField(text))}
            />
            <button
              aria-label={`Remove ${entry}`}
              onClick={() =>
                setter(scope, [...key, entry])(Object.hasOwn(own, entry) ? undefined : null)
              }
            >
              ×
            </button>
          </div>
        );
      })}
    </div>
  );
}

function ValueField({ scope, about: { name, hint, type } }: { scope: Scope; about: Key }) {
  const key = name.split(".");
  const own = toField(at(scope.editor.model, [...scope.path, ...key]));
  const inherited = own ? "" : toField(at(scope.whole, key));
  const set = (text: string) =>
    setter(scope, key)(type === "text" ? text || undefined : fromField(text));
  return (
    <label className="field">
      <span>{key.at(-1)!.replace("_", " ")}</span>
      {typeof type === "object" ? (
        <select aria-label={name} value={own} onChange={({ target }) => set(target.value)}>
          <option value="">{`(${inherited || type[0]})`}</option>
          {type.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <TextInput
          label={name}
          value={own}
          hint={inherited || hint}
          commit={set}
          words={type === "text" ? undefined : scope.editor.words}
        />
      )}
    </label>
  );
}

export function Field({ scope, about }: { scope: Scope; about: Key }) {
  const { problem = "" } = scope.editor;
  const place = scope.prefix + about.name;
  const isAtFault = problem.startsWith(place) && /^[.:[]/.test(problem.slice(place.length));
  return (
    <>
      {about.type === "table" ? (
        <TableField scope={scope} name={about.name} />
      ) : (
        <ValueField scope={scope} about={about} />
      )}
      {isAtFault && (
        <p className="problem">{problem.slice(problem.indexOf(": ", place.length) + 2)}</p>
      )}
    </>
  );
}

/** The first group is open, and so is each that is in use. */
export function FieldGroups({ scope, groups }: { scope: Scope; groups: Groups }) {
  const isUsed = ({ name }: Key) =>
    [scope.whole, at(scope.editor.model, scope.path)].some((table) => at(table, name.split(".")));
  return (
    <>
      {Object.entries(groups).map(([title, keys], i) => (
        <details key={title} open={i === 0 || keys.some(isUsed)}>
          <summary>{title}</summary>
          {keys.map((about) => (
            <Field key={about.name} scope={scope} about={about} />
          ))}
        </details>
      ))}
    </>
  );
}
