// The document as text, for what the other editors do not reach.

import { useState } from "react";

import { messageOf, path, post } from "../api";
import { Problem } from "../widgets";
import { Editor } from "./useEditor";

export function Source({ editor }: { editor: Editor }) {
  const [draft, setDraft] = useState<string>();
  const [error, setError] = useState("");
  const drop = () => {
    setDraft(undefined);
    setError("");
  };
  // The server names the line of a slip, and finds a repeated key, which JSON.parse would drop.
  const apply = (text: string) =>
    post(path`/models/source/flatten`, { text })
      .then(() => editor.edit(() => JSON.parse(text)) && drop())
      .catch((error) => setError(messageOf(error)));
  return (
    <div className="source">
      <textarea
        aria-label="Document"
        spellCheck={false}
        value={draft ?? editor.text}
        onChange={({ target }) => setDraft(target.value)}
      />
      {draft !== undefined && (
        <div className="heading">
          <button className="primary" onClick={() => apply(draft)}>
            Apply
          </button>
          <button onClick={drop}>Discard</button>
          <Problem text={error} />
        </div>
      )}
    </div>
  );
}
