// Search, copy buttons, and tracing in graphs. The pages can be read without any of it.
"use strict";

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

// Lower case, without accents, and with hyphens and apostrophes as spaces, so that "holder" finds "Hölder".
function folded(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[-–_'’]/g, " ");
}

function setUpSearch(box, results, main) {
  const SHOWN = 100;
  const index = window.certifyIndex.map((entry) => ({
    ...entry,
    name: folded(`${entry.id} ${entry.title}`),
    text: folded(`${entry.id} ${entry.title} ${entry.status} ${entry.text}`),
  }));

  function matches(query) {
    const words = folded(query).split(/\s+/).filter(Boolean);
    const score = (entry) =>
      entry.id === query ? -1 : 10 * words.filter((word) => !entry.name.includes(word)).length + entry.rank;
    return index.filter((entry) => words.every((word) => entry.text.includes(word))).sort((a, b) => score(a) - score(b));
  }

  function row(entry) {
    const item = element("li", entry.rank === 0 ? "headline" : "", "");
    const link = element("a", "", entry.title);
    link.href = document.documentElement.dataset.root + entry.address;
    item.append(link, " ");
    if (entry.status !== "proved") item.append(element("span", `badge ${entry.status}`, entry.status), " ");
    item.append(element("span", "id", entry.id));
    return item;
  }

  function update() {
    const query = box.value.trim().replace(/^cert:|@\w+$/g, "");
    const found = query ? matches(query) : [];
    const count = found.length === 1 ? "1 match" : `${found.length || "No"} matches`;
    results.hidden = !query;
    main.hidden = Boolean(query);
    results.querySelector("p").textContent = found.length > SHOWN ? `The first ${SHOWN} of ${count}` : count;
    results.querySelector("ul").replaceChildren(...found.slice(0, SHOWN).map(row));
  }

  function clear() {
    box.value = "";
    update();
  }

  box.hidden = false;
  box.addEventListener("input", update);
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter") results.querySelector("a")?.click();
    if (event.key === "Escape") clear();
  });
  results.addEventListener("click", (event) => {
    if (event.target.pathname === location.pathname) clear(); // a definition on this very page
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== box) {
      event.preventDefault();
      box.focus();
    }
  });
}

function setUpCopying(button) {
  const citation = button.previousElementSibling;
  button.hidden = false;
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(citation);
    try {
      await navigator.clipboard.writeText(citation.textContent);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
}

// Pointing at a result picks out all that it rests on, and all that rests on it.
function setUpTracing(graph) {
  const arrows = [...graph.querySelectorAll(".arrow")];
  const boxes = [...graph.querySelectorAll("a")];

  function reached(id, from, to) {
    const ids = new Set([id]);
    for (const current of ids) {
      for (const arrow of arrows) if (arrow.dataset[from] === current) ids.add(arrow.dataset[to]);
    }
    return ids;
  }

  function trace(target) {
    const id = target?.closest("a")?.dataset.id;
    const below = reached(id, "user", "used");
    const above = reached(id, "used", "user");
    graph.classList.toggle("tracing", Boolean(id));
    for (const box of boxes) box.classList.toggle("traced", below.has(box.dataset.id) || above.has(box.dataset.id));
    for (const arrow of arrows) arrow.classList.toggle("traced", below.has(arrow.dataset.user) || above.has(arrow.dataset.used));
  }

  for (const type of ["pointerover", "focusin"]) graph.addEventListener(type, (event) => trace(event.target));
  for (const type of ["pointerleave", "focusout"]) graph.addEventListener(type, () => trace(null));
}

setUpSearch(document.getElementById("search"), document.getElementById("results"), document.querySelector("main"));
document.querySelectorAll(".citations button").forEach(setUpCopying);
document.querySelectorAll(".graph").forEach(setUpTracing);
