// An item as a card.

const MARKS = { hit: "Found", miss: "Missed", extra: "Not in gold" };
const STATES = { right: RIGHT, wrong: WRONG, invalid: INVALID, refused: REFUSED };
const MOST_UNFOLDED = 3;

// Strings become text nodes here, which is all that keeps a response from being markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

function button(className, onClick, ...children) {
  const node = element("button", className, ...children);
  node.type = "button";
  node.addEventListener("click", onClick);
  return node;
}

// A long text is cut short only where it has a button that shows the rest.
const overflow = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const height = Math.max(target.scrollHeight, target.firstElementChild?.offsetHeight ?? 0);
    if (height > target.clientHeight + 1) target.nextSibling.hidden = false;
  }
});

function expandable(...content) {
  const text = element("div", "text short", ...content);
  const toggle = button("expand", () => {
    toggle.textContent = text.classList.toggle("short") ? "Show all" : "Show less";
  }, "Show all");
  toggle.hidden = true;
  overflow.observe(text);
  return [text, toggle];
}

function fields(entries) {
  const rows = entries.filter(Boolean).flatMap(([name, ...content]) => [
    element("dt", "", name),
    element("dd", "", ...content),
  ]);
  return element("dl", "", ...rows);
}

function picture(checksum) {
  const stored = byId(`image-${checksum}`);
  if (!stored && document.readyState === "loading") {
    // The images come last in the file, so that the page works before they are read.
    const waiting = element("span");
    document.addEventListener("DOMContentLoaded", () => waiting.replaceWith(picture(checksum)));
    return waiting;
  }
  if (!stored) return element("span", "note", "(image not included)");
  const image = element("img");
  image.alt = "An image of this item";
  image.src = `data:image/jpeg;base64,${stored.value}`;
  const enlarge = () => {
    byId("enlarged").querySelector("img").src = image.src;
    byId("enlarged").showModal();
  };
  return Object.assign(button("picture", enlarge, image), { title: "Enlarge" });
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
  const lists = Object.entries({ ...MARKS, ...entities.titles }).map(([kind, title]) => {
    const names = entities.names.filter(([, mark]) => mark === kind);
    return names.length && [title, ...names.map(([name]) => element("span", `tag ${kind}`, name))];
  });
  return [texts[entities.text] && ["Passage", ...expandable(...markedText(entities))], ...lists];
}

// The item's own turn stays in view, whole; the instruction and demonstrations fold away.
function promptView(answer) {
  const turns = prompts[answer[PROMPT]].map(([role, text]) => [
    role ? role[0].toUpperCase() + role.slice(1) : "Prompt",
    element("div", "text", texts[text]),
  ]);
  const own = texts[answer[MORE]?.entities?.text] ? undefined : turns.pop()?.[1];
  const title = own ? "Earlier turns" : "Prompt";
  const earlier = turns.length && element("details", "", element("summary", "", title), fields(turns));
  // A question and its options end a prompt, so a long one is cut at its start.
  const shown = own && expandable(element("div", "", own.textContent));
  shown?.[0].classList.add("ending");
  return element("div", "prompt", earlier, own && fields([["Prompt", ...shown]]));
}

function replyView(reply) {
  return expandable(texts[reply].trim() ? texts[reply] : element("small", "", "(empty)"));
}

function partsView(parts) {
  const views = parts.map(([label, reply, reading, right]) =>
    element(
      "li",
      "",
      element("small", "", texts[label], " "),
      right !== null && element("span", `tag ${right ? "right" : "wrong"}`, right ? "right" : "wrong"),
      ...replyView(reply),
      right !== null && element("small", "", `Read as: ${texts[reading] ?? "(no answer)"}`),
    ),
  );
  return element("ol", "parts", ...views);
}

function readingOf(answer) {
  if (answer[STATE] & INVALID && !texts[answer[READING]]) return "(no answer)";
  return answer[MORE]?.entities ? texts[answer[READING]] || "(nothing)" : texts[answer[READING]];
}

function answerView(task, answer, withPrompt, isOpen) {
  const { entities, parts, verdict, grades } = answer[MORE] ?? {};
  const score = answer[SCORE];
  const isGraded = score !== null && (!(answer[STATE] & (RIGHT | WRONG)) || !Number.isInteger(score));
  const reading = readingOf(answer);
  const tag = (name, before = "") => element("span", `tag ${name}`, before + name);
  const states = Object.keys(STATES).filter((name) => answer[STATE] & STATES[name]);
  const tags = grades && answer[STATE] & DISAGREE
    ? [tag(grades.rule, "rule: "), tag(grades.judge, "judge: "), ...states.slice(1).map((name) => tag(name))]
    : states.map((name) => tag(name));
  const summary = element(
    "summary",
    "",
    element("span", "run-name", runs[answer[RUN]]),
    element(
      "span",
      "outcome",
      ...tags,
      isGraded && element("small", "", `${task.metric} ${(score * task.scale).toFixed(task.scale > 1 || score > 1 ? 1 : 3)}`),
    ),
    element("span", "gist", reading || texts[answer[REPLY]]),
  );
  const view = element("details", "answer", summary);
  const fill = () =>
    view.append(
      withPrompt ? promptView(answer) : "",
      fields([
        [task.likelihoods ? "Log-likelihood" : "Response", ...(parts ? [partsView(parts)] : replyView(answer[REPLY]))],
        reading && ["Read as", ...expandable(reading)],
        ...(entities ? entityFields(entities) : []),
        grades?.rule && ["By rule", tag(grades.rule)],
        grades && ["By judge", tag(grades.judge)],
        verdict !== undefined && ["Judge's text", ...expandable(texts[verdict])],
      ]),
    );
  view.open = isOpen;
  if (isOpen) fill();
  else view.addEventListener("toggle", fill, { once: true });
  return view;
}

// Among many models, only the responses that the filters single out are unfolded.
function itemView(task, item, link, isSingledOut) {
  const onePrompt = new Set(item.answers.map((answer) => answer[PROMPT])).size === 1;
  const singled = item.answers.filter(isSingledOut);
  const unfolded = [item.answers, singled].find((answers) => answers.length <= MOST_UNFOLDED) ?? [];
  const facets = Object.values(item.facets ?? {}).flat().map((value) => texts[value]);
  return element(
    "div",
    "item",
    element(
      "h3",
      "",
      Object.assign(element("a", "", item.id), { href: link }),
      " ",
      element("small", "", [task.name, ...facets].join(" · ")),
    ),
    item.images && element("div", "images", ...item.images.map(picture)),
    element(
      "div",
      "",
      onePrompt && promptView(item.answers[0]),
      fields([["Gold answer", ...expandable(texts[item.gold])]]),
      ...item.answers.map((answer) => answerView(task, answer, !onePrompt, unfolded.includes(answer))),
    ),
  );
}
