import { Button, Card, Row, Rows } from "../components.js";
import { h } from "../dom.js";

/** @import { Pager } from "../components.js" */

/**
 * One thing in a list, with a line about it.
 * @param {{key: string, title: Child, notes?: Child[], actions?: Child}} settings
 */
export const Entry = ({ key, title, notes = [], actions }) =>
  Row(
    { key, actions },
    h("strong", title),
    notes.filter(Boolean).map((note) => h("p.muted", note)),
  );

/**
 * A card with a list, and buttons that add to it.
 * @param {{title: string, empty: string, add?: Record<string, () => unknown>, more?: Child}} settings
 * @param {Child[]} entries
 */
export function EntryCard({ title, empty, add = {}, more }, entries) {
  const actions = Object.entries(add).map(([label, open]) => Button({ label, onPress: open }));
  return Card({ title, actions }, entries.length ? Rows(entries) : h("p.body.muted", empty), more);
}

/**
 * An EntryCard for a list that may be long. Only the items that its pager shows are drawn.
 * @template Item
 * @param {{title: string, empty: string, add?: Record<string, () => unknown>, pager: Pager}} settings
 * @param {Item[]} items
 * @param {(item: Item) => Child} draw
 */
export function PagedEntryCard({ pager, ...settings }, items, draw) {
  const more = items.length > pager.limit && pager.More();
  return EntryCard({ ...settings, more }, items.slice(0, pager.limit).map(draw));
}
