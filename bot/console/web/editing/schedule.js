// Choosing when a job runs, without writing cron's five fields.
import { APIError, call } from "../api.js";
import { describeError, FieldError, SelectField, TextField, Values } from "../components.js";
import { h } from "../dom.js";
import { readCron, weekdays } from "../rhythm.js";
import { optionsOf, question, setting } from "./fields.js";

/** @import { Setting, Subject } from "./fields.js" */

const rhythms = {
  daily: "Every day",
  weekdays: "Monday to Friday",
  weekly: "Once a week",
  monthly: "Once a month",
  every: "Every few minutes, hours or days",
  once: "Only once",
  cron: "By a cron expression",
};

/**
 * Reads a job's schedule as answers to the questions below.
 * @param {Subject} subject
 */
function answersOf({ config, path }) {
  /** @param {string} key */
  const text = (key) => config.effective.text([...path, key]);
  const usual = { rhythm: "daily", time: "08:00", weekday: "1", day: "1" };
  if (text("every")) return { ...usual, rhythm: "every" };
  if (text("at")) return { ...usual, rhythm: "once" };
  if (!text("schedule")) return usual;
  return { ...usual, ...(readCron(text("schedule")) ?? { rhythm: "cron" }) };
}

/** @param {Values} values */
function cronOf(values) {
  const [hour, minute] = values.text("time").split(":").map(Number);
  const days = new Map([
    ["daily", "* * *"],
    ["weekdays", "* * 1-5"],
    ["weekly", `* * ${values.text("weekday")}`],
    ["monthly", `${values.text("day")} * *`],
  ]).get(values.text("rhythm"));
  return days ? `${minute} ${hour} ${days}` : values.text("schedule") || undefined;
}

/** @type {(...wanted: string[]) => (values: Values) => boolean} */
const forRhythm =
  (...wanted) =>
  (values) =>
    wanted.includes(values.text("rhythm"));

/**
 * A due time as the clock in the job's own zone shows it.
 * @param {string} due is in RFC 3339, with that zone's offset.
 */
export function dueTime(due) {
  const wallClock = new Date(`${due.slice(0, "2000-01-01T00:00:00".length)}Z`);
  const offset = due.match(/[+-]\d\d:\d\d$/)?.[0] ?? "";
  const clock = wallClock.toLocaleString(undefined, {
    timeZone: "UTC",
    weekday: "short",
    year: "numeric",
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });
  return `${clock} (UTC${offset})`;
}

/** Shows the next runs of the schedule in the form that it is put in. */
function NextRuns() {
  const list = h(".notice.next-runs", { role: "status" });
  let latest = "";

  /** @param {HTMLFormElement} form */
  async function update(form) {
    const values = new Values(form);
    /** @param {string} name */
    const typed = (name) => values.text(name) || undefined;
    const schedule = {
      schedule: cronOf(values),
      every: typed("every"),
      at: typed("at"),
      timezone: typed("timezone"),
      activeHours: typed("activeHours"),
    };
    const asked = JSON.stringify(schedule);
    if (asked === latest) return;
    latest = asked;
    const shown = !(schedule.schedule || schedule.every || schedule.at)
      ? ["The next runs will be shown here."]
      : await call("jobs/next", schedule).then(
          (times) => [
            h("strong", "Next runs"),
            h(
              "ul",
              times?.map((due) => h("li", dueTime(due))),
            ),
          ],
          (error) => [describeError(error)],
        );
    if (asked === latest) list.replaceChildren(...shown);
  }

  // By then the form is open, and after each input it has shown and hidden its fields.
  queueMicrotask(() => {
    const form = list.closest("form");
    if (!form) return;
    form.addEventListener("input", () => update(form));
    update(form);
  });
  return list;
}

/**
 * Refuses a single run without a time, or at a new time that has passed: such a job would run at once.
 * @type {NonNullable<Setting["check"]>}
 */
async function checkSingleRun(values, atFirst) {
  if (values.text("rhythm") !== "once") return;
  const at = values.text("at");
  if (!at) throw new FieldError("at", "give the date and time");
  if (at === atFirst.at && !atFirst.every) return;
  await call("jobs/next", { at, timezone: values.text("timezone") || undefined }).catch((error) => {
    if (error instanceof APIError && error.field === "at") throw error;
    // Saving reports anything else, under its own field.
  });
}

/** @type {Setting[]} */
export const scheduleSettings = [
  question((subject) =>
    SelectField({ name: "rhythm", label: "When", options: optionsOf(rhythms), value: answersOf(subject).rhythm }),
  ),
  question(
    (subject) =>
      SelectField({ name: "weekday", label: "On", options: optionsOf(weekdays), value: answersOf(subject).weekday }),
    forRhythm("weekly"),
  ),
  question(
    (subject) =>
      TextField({
        name: "day",
        label: "Day of the month",
        type: "number",
        min: 1,
        max: 31,
        hint: "A month that lacks this day is skipped.",
        required: true,
        value: answersOf(subject).day,
      }),
    forRhythm("monthly"),
  ),
  {
    draw: (subject) =>
      TextField({ name: "time", label: "At", type: "time", required: true, value: answersOf(subject).time }),
    read: (values) => ({ schedule: cronOf(values) }),
    when: forRhythm("daily", "weekdays", "weekly", "monthly"),
  },
  setting("every", "Every", { example: "30m, 2h or 14d", required: true, when: forRhythm("every") }),
  {
    ...setting("at", "Date and time", {
      example: "2030-03-14 09:00",
      hint: "For a job that repeats, this is its first run and may be left empty.",
      when: forRhythm("once", "every"),
    }),
    check: checkSingleRun,
  },
  setting("schedule", "Cron expression", { example: "0 9,17 * * 1-5", required: true, when: forRhythm("cron") }),
  question(NextRuns),
  setting("timezone", "Time zone", { example: "Europe/Lisbon", rare: true }),
  setting("activeHours", "Only between", { example: "08:00-22:00", rare: true }),
];
