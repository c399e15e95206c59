"use strict";

const PAGE = 20;
const MARKS = { hit: "found", miss: "missed", extra: "not in the key" };
const byId = (id) => document.getElementById(id);
const { cards, texts } = JSON.parse(byId("data").textContent);
const colours = new Map([...byId("run").options].map((each) => [each.value, each.dataset.colour]));
const FILTERS = {
  wrong: (answer) => answer.right === false,
  invalid: (answer) => answer.invalid,
  refused: (answer) => answer.refused,
  disagree: (_answer, item) => item.disagree,
};
let matching = [];
let shown = 0;
let searchable;

// Strings become text nodes here, which is all that keeps a reply from being markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

function folded(text) {
  return text.normalize("NFKC").toLowerCase();
}

function fields(entries) {
  const rows = entries.filter(Boolean).flatMap(([name, ...content]) => [
    element("dt", "", name),
    element("dd", "text", ...content),
  ]);
  return element("dl", "", ...rows);
}

function picture(checksum) {
  const stored = byId(`image-${checksum}`);
  if (document.readyState === "loading") {
    // The images come last in the file, so that the page works before they are read.
    const waiting = element("span");
    document.addEventListener("DOMContentLoaded", () => waiting.replaceWith(picture(checksum)));
    return waiting;
  }
  if (!stored) return element("span", "note", "(image not included)");
  const image = element("img");
  image.alt = "An image of this item";
  image.src = `data:image/webp;base64,${stored.value}`;
  return image;
}

function markedText({ text, spans }) {
  const letters = Array.from(texts[text]); // spans count code points
  const pieces = [];
  let position = 0;
  for (const [start, end, kind] of spans) {
    const mark = element("mark", kind, letters.slice(start, end).join(""));
    mark.title = MARKS[kind];
    pieces.push(letters.slice(position, start).join(""), mark);
    position = end;
  }
  return [...pieces, letters.slice(position).join("")];
}

function entityFields(entities) {
  const lists = Object.entries(MARKS).map(([kind, title]) => {
    const names = entities.names.filter(([, mark]) => mark === kind);
    return names.length && [title, ...names.map(([name]) => element("span", `tag ${kind}`, name))];
  });
  return [texts[entities.text] && ["text", ...markedText(entities)], ...lists];
}

function promptFields(answer) {
  return answer.prompt.map(([role, text]) => [role || "prompt", texts[text]]);
}

// The item's own turn stays in view; the instruction and demonstrations fold away.
function promptView(answer) {
  const turns = promptFields(answer);
  const inView = texts[answer.entities?.text] ? [] : turns.splice(-1);
  const title = inView.length ? "Earlier turns" : "Prompt";
  const earlier = turns.length && element("details", "", element("summary", "", title), fields(turns));
  return element("div", "prompt", earlier, fields(inView));
}

function answerView(answer, withPrompt) {
  const [metric, value] = answer.score;
  const states = [
    answer.right !== null && (answer.right ? "right" : "wrong"),
    answer.invalid && "invalid",
    answer.refused && "refused",
  ];
  const isGraded = value !== null && (answer.right === null || !Number.isInteger(value));
  const reading = answer.reading === null ? answer.invalid && "(no answer)" : texts[answer.reading];
  const reply = texts[answer.reply];
  return element(
    "div",
    "answer",
    element("span", `run-name colour-${colours.get(answer.run)}`, answer.run),
    ...states.filter(Boolean).map((state) => element("span", `tag ${state}`, state)),
    isGraded && element("small", "", `${metric} ${value.toFixed(3)}`),
    withPrompt && promptView(answer),
    fields([
      [answer.likelihoods ? "log-likelihood" : "reply", reply.trim() ? reply : element("small", "", "(empty)")],
      ...(answer.entities ? entityFields(answer.entities) : [reading && ["read as", reading]]),
      "verdict" in answer && ["verdict", texts[answer.verdict]],
    ]),
  );
}

function itemView(task, item) {
  const onePrompt = new Set(item.answers.map((answer) => String(answer.prompt))).size === 1;
  return element(
    "div",
    "item",
    element("h3", "", item.id, " ", element("small", "", task)),
    item.images.length && element("div", "images", ...item.images.map(picture)),
    element(
      "div",
      "",
      onePrompt && promptView(item.answers[0]),
      fields([["key", texts[item.key]]]),
      ...item.answers.map((answer) => answerView(answer, !onePrompt)),
    ),
  );
}

function showMore() {
  for (const { task, items } of matching.slice(shown, shown + PAGE)) {
    const views = items.map((item) => itemView(task, item));
    byId("cards").append(element("article", items.length > 1 ? "card pair" : "card", ...views));
  }
  shown += PAGE;
  byId("more").hidden = shown >= matching.length;
}

function searchTest() {
  const query = folded(byId("search").value.trim());
  if (!query) return () => true;
  searchable ??= texts.map(folded);
  const found = searchable.map((text) => text.includes(query));
  return (answer, item) =>
    folded(item.id).includes(query) ||
    [item.key, answer.reply, answer.reading, ...answer.prompt.map(([, text]) => text)].some(
      (text) => found[text],
    );
}

function update() {
  const [task, run] = [byId("task").value, byId("run").value];
  const tests = [
    (answer) => !run || answer.run === run,
    ...[...byId("filters").querySelectorAll(":checked")].map((box) => FILTERS[box.value]),
    searchTest(),
  ];
  const found = [];
  let count = 0;
  for (const card of cards.filter((each) => !task || each.task === task)) {
    const passing = card.items.map((item) =>
      item.answers.filter((answer) => tests.every((test) => test(answer, item))),
    );
    count += passing.filter((answers) => answers.length).length;
    const scores = passing.flat().map((answer) => answer.score[1] ?? Number(answer.right ?? 1));
    if (scores.length) found.push({ card, lowest: Math.min(...scores) });
  }
  if (byId("order").value) found.sort((first, second) => first.lowest - second.lowest);
  matching = found.map(({ card }) => card);
  const total = cards.reduce((sum, card) => sum + card.items.length, 0);
  byId("count").value = `${count.toLocaleString("en")} of ${total.toLocaleString("en")} items`;
  byId("cards").replaceChildren();
  shown = 0;
  showMore();
}

byId("controls").addEventListener("input", update);
byId("more").addEventListener("click", showMore);
update();
