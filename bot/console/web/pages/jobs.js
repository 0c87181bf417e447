import { href } from "../address.js";
import { call } from "../api.js";
import { Badge, Empty, LinkButton, Page, Pager, Table, Who } from "../components.js";
import { h } from "../dom.js";
import { Time } from "../format.js";
import { JobPage, Schedule, titleOf } from "./job.js";

/** @param {Place} place */
export default function JobsPage(place) {
  if (place.path[0]) return JobPage(place);
  const pager = new Pager(place, 50);
  return async () => {
    const jobs = await call("jobs", { limit: pager.wanted });
    return Page(
      {
        title: "Jobs",
        lead: "Work that runs on a schedule, or when a webhook calls.",
        actions: LinkButton({ label: "Add or edit", href: href(["settings", "jobs"]) }),
      },
      h(
        ".card",
        jobs.length
          ? pager.show(jobs, Jobs)
          : Empty(
              { icon: "jobs", title: "Nothing is scheduled" },
              "Add a job, or ask an agent to remind you of something.",
            ),
      ),
    );
  };
}

/** @param {Schema<"jobs.Info">[]} jobs */
const Jobs = (jobs) =>
  Table({
    rows: jobs,
    key: (job) => job.id,
    columns: [
      {
        heading: "Job",
        cell: (job) => [
          h("a.title", { href: href(["jobs", job.id]) }, titleOf(job)),
          h("small.clamp", job.prompt ?? job.text),
        ],
      },
      { heading: "Agent", kind: "tight", cell: ({ agentId }) => agentId && Who(agentId) },
      { heading: "Schedule", cell: Schedule },
      { heading: "Next run", cell: ({ next }) => next?.[0] && Time(next[0]) },
      { heading: "Last run", cell: ({ last }) => last && [Badge(last.outcome), h("small", Time(last.due))] },
      { heading: "State", kind: "tight", cell: ({ state }) => Badge(state) },
    ],
  });
