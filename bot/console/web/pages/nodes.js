import { Badge, Card, Row, Rows } from "../components.js";
import { h } from "../dom.js";
import { accountOf, count, plural, Time } from "../format.js";

/**
 * The processes that share a store in PostgreSQL, with what each owns.
 * @param {Schema<"cluster.Member">[]} nodes
 */
export const Nodes = (nodes) => Card({ title: "Nodes" }, Rows(nodes.map(NodeRow)));

/** @param {Schema<"cluster.Member">} node */
function NodeRow(node) {
  const owned = [
    ...(node.bots ?? []).map(accountOf),
    ...(node.chores ? ["pruning and indexing"] : []),
    plural(node.sessions, "busy session"),
  ];
  return Row(
    { key: node.id, actions: Badge(node.state) },
    h("strong", node.id),
    h(
      "small",
      `Has ${owned.join(", ")}. Turns running: ${count(node.turnsRunning)}, waiting: ${count(node.turnsWaiting)}.`,
    ),
    h("small", `Version ${node.version}, started `, Time(node.started), node.self && ". It serves this page."),
  );
}
