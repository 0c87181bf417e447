import { href } from "../address.js";
import { call } from "../api.js";
import {
  Badge,
  Button,
  Card,
  Code,
  Empty,
  Facts,
  LongText,
  Notice,
  Page,
  Pager,
  sentence,
  Table,
  Who,
} from "../components.js";
import { h } from "../dom.js";
import { cost, count, dotted, personOf, placeOf, Time, tokensOf } from "../format.js";
import { formatter } from "../markdown.js";
import { cronInWords } from "../rhythm.js";

/** @typedef {Schema<"jobs.Info">} Job */

/** @param {Job} job */
export const titleOf = ({ id }) => (/^\d+$/.test(id) ? `Job ${id}` : id);

/**
 * @param {Job} job
 * @returns {Child}
 */
export function Schedule({ source, schedule, every, at, activeHours }) {
  const hours = activeHours && ` within ${activeHours}`;
  if (source === "hook") return "on request";
  if (schedule) return [cronInWords(schedule) ?? Code(schedule), hours];
  if (every) return [`every ${every}`, at && ` from ${at}`, hours];
  return "once";
}

/** @param {Place} place */
export function JobPage(place) {
  const [id] = place.path;
  const pager = new Pager(place, 50);
  return async () => {
    const [job, runs] = await Promise.all([call("jobs/show", { id }), call("jobs/runs", { id, limit: pager.wanted })]);
    const format = await formatter(runs.map((run) => run.output));
    const none = Empty(
      { icon: "runs", title: "It has not run yet" },
      "Each due time is listed here, also if it was missed.",
    );
    return Page(
      { title: [titleOf(job), " ", Badge(job.state)], lead: `Made ${originOf(job)}.`, actions: Controls(job) },
      job.warnings?.map((warning) => Notice({ tone: "warn" }, sentence(warning))),
      h(".card", { "data-key": "facts" }, JobFacts(job)),
      Card({ title: "Past runs" }, runs.length ? pager.show(runs, (shown) => PastRuns(shown, format)) : none),
    );
  };
}

/** @param {Job} job */
function originOf({ source, creator }) {
  const origins = { config: "in the config file", hook: "in the config file, as a webhook", command: "by an operator" };
  return Reflect.get(origins, source) ?? `in a chat, by ${personOf(creator.sender)}`;
}

/** @param {Job} job */
function Controls({ id, state, source }) {
  return [
    state === "paused" &&
      Button({ label: "Resume", onPress: () => call("jobs/resume", { id }).then(() => "Resumed.") }),
    state !== "paused" &&
      state !== "done" &&
      Button({ label: "Pause", onPress: () => call("jobs/pause", { id }).then(() => "Paused.") }),
    source !== "hook" &&
      Button({
        label: "Run now",
        kind: "primary",
        onPress: () => call("jobs/run", { id }).then(() => "It is queued."),
      }),
  ];
}

/** @param {Job} job */
const JobFacts = (job) =>
  Facts({
    Agent: job.agentId && Who(job.agentId),
    Schedule: [Schedule(job), job.timezone && job.timezone !== "Local" && ` in ${job.timezone}`],
    "Next runs": job.next?.[0] && job.next.map((time) => h("div", Time(time))),
    Paused: job.paused,
    Prompt: job.prompt && h("span.verbatim", job.prompt),
    Text: job.text && h("span.verbatim", job.text),
    Check: job.check && Code(job.check),
    Watches: job.watch && Code(job.watch),
    "Sends to": job.to ? placeOf(job.to) : "nowhere; its output is kept",
  });

/**
 * @param {Schema<"jobs.Run">[]} runs
 * @param {import("../markdown.js").Format} format
 */
function PastRuns(runs, format) {
  /** @param {Schema<"jobs.Run">} run */
  const Output = ({ cause, output, delivery }) => [
    cause ? h(".cause", LongText(cause)) : output && h(".bounded", { tabindex: 0 }, format(output)),
    delivery?.problem && h("small.bad", `Not delivered: ${delivery.problem}`),
  ];
  return Table({
    rows: runs,
    key: ({ id, due }) => id ?? due,
    columns: [
      { heading: "Due", kind: "tight", cell: DueTime },
      { heading: "Output", cell: Output },
      { heading: "Tokens", kind: "number", cell: ({ usage }) => count(tokensOf(usage)) },
      { heading: "Cost", kind: "number", cell: ({ usage }) => cost(usage) },
      { heading: "Outcome", kind: "tight", cell: ({ outcome }) => Badge(outcome) },
    ],
  });
}

/** @param {Schema<"jobs.Run">} run */
const DueTime = ({ id, started, due, manual, late, retry, more }) => [
  id && started ? h("a", { href: href(["runs", id]) }, Time(due)) : Time(due),
  h(
    "small",
    dotted(manual && "by hand", late && "late", retry && `retry ${retry}`, more && `and ${count(more)} more times`),
  ),
];
