// The controls and the list. Both follow the address, `#place?filters`, which is the only state.

const PAGE = 20;
const form = byId("controls");
const total = tasks.reduce((sum, task) => sum + task.cards.flat().length, 0);
let matching = [];
let listed; // the filters of the list that is shown

function address() {
  const [place, query] = location.hash.slice(1).split(/\?(.*)/s);
  return { place, filters: new URLSearchParams(query) };
}

function linkTo(place, filters) {
  return `#${place}${String(filters) && `?${filters}`}`;
}

function setOptions(select, first, values, chosen) {
  // A link may name what this page lacks, and the control must still show what is in force.
  const all = new Set(chosen ? [...values, chosen] : values);
  const label = (value) => ({ [SOME]: "Some model", [EVERY]: "Every model" })[value] ?? shortNames[runs.indexOf(value)] ?? value;
  select.replaceChildren(new Option(first, ""), ...[...all].map((value) => new Option(label(value), value)));
  select.value = chosen ?? "";
}

function showFacets(filters) {
  const chosen = tasksOf(filters);
  // Two benchmarks may mean different things by one name.
  const facets = new Set(chosen.map((task) => task.benchmark)).size === 1 ? facetsOf(chosen) : new Map();
  for (const key of filters.keys()) {
    const name = key.slice(FACET.length);
    if (key.startsWith(FACET) && !facets.has(name)) facets.set(name, []);
  }
  const selects = [...facets].map(([name, values]) => {
    const select = form.elements[FACET + name] ?? Object.assign(element("select"), { name: FACET + name, ariaLabel: name });
    setOptions(select, `Any ${name}`, [...values].sort(), filters.get(select.name));
    return select;
  });
  const focused = document.activeElement;
  byId("facets").replaceChildren(...selects);
  if (selects.includes(focused)) focused.focus({ preventScroll: true });
}

function showControls(filters) {
  const ofBenchmark = tasksOf(new URLSearchParams({ benchmark: filters.get("benchmark") ?? "" }));
  const lists = {
    benchmark: ["All benchmarks", tasks.map((task) => task.benchmark)],
    task: ["All tasks", ofBenchmark.map((task) => task.name)],
    model: ["Any model", runs],
    right: ["–", [SOME, EVERY, ...runs]],
    wrong: ["–", [SOME, EVERY, ...runs]],
  };
  for (const [name, [first, values]] of Object.entries(lists)) {
    setOptions(form.elements[name], first, values, filters.get(name));
  }
  showFacets(filters);
  if (form.elements.q.value !== (filters.get("q") ?? "")) form.elements.q.value = filters.get("q") ?? "";
  form.elements.order.value = filters.get("order") ?? "";
  for (const box of form.elements.show) box.checked = filters.getAll("show").includes(box.value);
  byId("clear").hidden = !String(filters);
}

function showCards(count) {
  const { filters } = address();
  const named = ["right", "wrong"].map((name) => filters.get(name)).filter((name) => runs.includes(name));
  for (const { task, items, answers } of matching.slice(byId("cards").children.length, count)) {
    const isSingledOut = (answer) => (named.length ? named.includes(runs[answer[RUN]]) : answers.includes(answer));
    const views = items.map((item) => {
      const own = new URLSearchParams(filters);
      own.set("item", `${task.name}/${item.id}`);
      return itemView(task, item, linkTo("items", own), isSingledOut);
    });
    byId("cards").append(element("article", items.length > 1 ? "card pair" : "card", ...views));
  }
  byId("more").hidden = count >= matching.length;
}

function showList(filters) {
  const [task, id] = (filters.get("item") ?? "").split(/\/(.*)/s);
  matching = matches(task ? new URLSearchParams({ task, item: id ?? "" }) : filters);
  const count = matching.reduce((sum, card) => sum + card.count, 0);
  byId("count").value = `${count.toLocaleString("en")} of ${total.toLocaleString("en")} items`;
  byId("none").hidden = count > 0;
  const without = new URLSearchParams(filters);
  without.delete("item");
  Object.assign(byId("back"), { hidden: !task, href: linkTo("items", without) });
  overflow.disconnect();
  byId("cards").replaceChildren();
  showCards(history.state?.cards ?? PAGE);
}

function follow() {
  const { filters } = address();
  if (String(filters) === listed) return;
  listed = String(filters);
  showControls(filters);
  showList(filters);
}

function reveal() {
  const target = byId(address().place);
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target?.scrollIntoView();
}

function go(link, typed = false) {
  // A search that is being typed is one step back, not one for each letter.
  history[typed && history.state?.typed ? "replaceState" : "pushState"]({ typed }, "", link);
  follow();
  reveal();
}

// The keyboard goes on from where the reader now looks.
function focusOn(target) {
  target?.focus({ preventScroll: true });
}

form.addEventListener("input", ({ target }) => {
  const entries = [...new FormData(form)].filter(([, value]) => value);
  const isStale = (key) =>
    (target.name === "benchmark" && (key === "task" || key.startsWith(FACET))) ||
    (target.name === "task" && key.startsWith(FACET) && !form.elements.benchmark.value);
  go(linkTo("items", new URLSearchParams(entries.filter(([key]) => !isStale(key)))), target.name === "q");
});
form.addEventListener("submit", (event) => event.preventDefault());
byId("clear").addEventListener("click", () => {
  go("#items");
  focusOn(form.elements.q);
});
byId("more").addEventListener("click", () => {
  const cards = byId("cards").children.length + PAGE;
  history.replaceState({ ...history.state, cards }, "");
  showCards(cards);
  focusOn(byId("cards").children[cards - PAGE]?.querySelector("a"));
});
byId("enlarged").addEventListener("click", () => byId("enlarged").close());
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const href = link.getAttribute("href");
  // A link to another part of the page keeps the filters.
  go(href.includes("?") || link.id === "back" ? href : linkTo(href.slice(1), address().filters));
  focusOn(address().place === "items" && address().filters.has("item") ? byId("back") : byId(address().place));
});
addEventListener("popstate", () => {
  follow();
  if (!history.state && location.hash) reveal(); // an address that was typed
});
follow();
if (location.hash && performance.getEntriesByType("navigation")[0]?.type === "navigate") reveal();
