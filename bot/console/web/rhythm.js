// The cron expressions that everyday words can say.

export const weekdays = {
  1: "Monday",
  2: "Tuesday",
  3: "Wednesday",
  4: "Thursday",
  5: "Friday",
  6: "Saturday",
  0: "Sunday",
};

/**
 * @param {string} expression
 * @returns {{rhythm: "daily" | "weekdays" | "weekly" | "monthly", time: string, weekday?: string, day?: string} | undefined}
 */
export function readCron(expression) {
  const [, minute, hour, day, weekday] = expression.match(/^(\d+) (\d+) (\d+|\*) \* ([0-6]|1-5|\*)$/) ?? [];
  if (!minute || (day !== "*" && weekday !== "*")) return undefined;
  const time = `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  if (day !== "*") return { rhythm: "monthly", time, day };
  if (weekday === "*") return { rhythm: "daily", time };
  return weekday === "1-5" ? { rhythm: "weekdays", time } : { rhythm: "weekly", time, weekday };
}

/** @param {string} expression */
export function cronInWords(expression) {
  const read = readCron(expression);
  if (!read) return undefined;
  const days = {
    daily: "every day",
    weekdays: "Monday to Friday",
    weekly: `every ${Reflect.get(weekdays, read.weekday ?? "")}`,
    monthly: `day ${read.day} of each month`,
  };
  return `${days[read.rhythm]} at ${read.time}`;
}
