// The list of rows behind each number. Texts reach the page only as text nodes.
"use strict";
const PAGE = 100;
const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const TITLES = { "": "All texts", none: "Leftovers", failed: "No answer from the model", pending: "Not labelled yet" };
const DECIDERS = { judge: "read by the language model", student: "by the quicker model", user: "by a person" };
let data, chosen, total, category, matching, shown;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function item([number, text, group, status, marks]) {
  const [, decider, start, end, passage] = marks.find(([place]) => place === category) ?? marks[0] ?? [];
  const characters = Array.from(text); // Offsets count code points.
  const part = (from, to) => characters.slice(from, to).join("");
  const partial = end && end - start < characters.length;
  const body = passage
    ? element("div", text, " ", element("mark", passage))
    : element("div", ...(partial ? [part(0, start), element("mark", part(start, end)), part(end)] : [text]));
  body.dir = "auto";
  const labels = marks.map(([place]) => data.names[place]).join(", ") || status;
  const facts = [`row ${number}`, data.groups[group], labels, DECIDERS[decider]];
  return element("li", body, element("small", facts.filter(Boolean).join(" · ")));
}

function showMore() {
  byId("list").append(...matching.slice(shown, (shown += PAGE)).map(item));
  byId("more").hidden = shown >= matching.length;
}

function search() {
  const words = folded(byId("search").value).split(/\s+/).filter(Boolean);
  const searched = (row) => (row.searched ??= folded([row[1], ...row[4].map((mark) => mark[4] ?? "")].join(" ")));
  matching = chosen.filter((row) => words.every((word) => searched(row).includes(word)));
  const all = chosen.length < total ? `a sample of ${count(chosen.length)} of the ${count(total)} rows` : `${count(total)} ${total === 1 ? "row" : "rows"}`;
  byId("found").textContent = words.length ? `${count(matching.length)} found in ${all}` : `Showing ${all}`;
  byId("list").replaceChildren();
  shown = 0;
  showMore();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-count]");
  if (!link) return;
  event.preventDefault();
  data ??= JSON.parse(byId("data").textContent);
  const wanted = link.dataset;
  category = wanted.category in TITLES ? undefined : Number(wanted.category);
  total = Number(wanted.count);
  chosen = data.rows.filter(
    ([, , group, status, marks]) =>
      (wanted.group === "" || group === Number(wanted.group)) &&
      (wanted.category === "" || status === wanted.category || marks.some(([place]) => place === category)),
  );
  const title = [TITLES[wanted.category] ?? data.names[category], data.groups[wanted.group]];
  byId("rows-title").textContent = title.filter(Boolean).join(" · ");
  byId("search").value = "";
  search();
  byId("rows").showModal();
  byId("search").focus();
  byId("rows").scrollTop = 0;
});
byId("search").addEventListener("input", search);
byId("more").addEventListener("click", showMore);
byId("close").addEventListener("click", () => byId("rows").close());
addEventListener("beforeprint", () => document.querySelectorAll(".branch").forEach((branch) => (branch.open = true)));
