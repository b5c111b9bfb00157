import { figure } from "../format";
import { TextInput } from "./fields";
import { Runner, useRun } from "./runner";

export interface Message {
  text: string;
  isFault?: boolean;
}

export function Console(props: {
  runner: Runner;
  messages: Message[];
  words: string[];
  evaluate: (formula: string) => void;
}) {
  const latest = useRun(props.runner, ({ frame }) => frame?.latest) ?? [];
  const events = latest.map(
    ([time, object, event]) => `${figure(time, 8).padEnd(11)} ${event.padEnd(8)} ${object}`,
  );
  return (
    <div className="console">
      <div>
        <div className="log" role="log">
          <div>
            {props.messages.map(({ text, isFault }, i) => (
              <pre key={i} className={isFault ? "fault" : ""}>
                {text}
              </pre>
            ))}
          </div>
        </div>
        <TextInput
          label="Formula"
          value=""
          words={props.words}
          commit={props.evaluate}
          isPrompt
          hint="Ask for a formula's value now, such as wip. Tab completes a name."
        />
      </div>
      <div>
        <h3>Latest events</h3>
        <div className="log events">
          <pre>{events.join("\n")}</pre>
        </div>
      </div>
    </div>
  );
}
