"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const nameOf = (link) => link.getAttribute("href") ?? link.getAttribute("xlink:href");
const PNG_WIDTH = 1440;
const REACH = 24; // Pixels from a point within which the pointer picks it.

function download(address, name) {
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
}

async function save(figure, format) {
  const svg = figure.querySelector("svg").cloneNode(true);
  svg.querySelector(".ring")?.remove();
  const text = new XMLSerializer().serializeToString(svg);
  const address = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  if (format === "svg") return download(address, `${figure.id}.svg`);
  const image = Object.assign(new Image(), { src: address });
  await image.decode();
  const { width, height } = svg.viewBox.baseVal;
  const canvas = Object.assign(document.createElement("canvas"), {
    width: PNG_WIDTH,
    height: Math.round((PNG_WIDTH * height) / width),
  });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => download(URL.createObjectURL(blob), `${figure.id}.png`));
}

function fillList(list, pairs) {
  const item = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  list.replaceChildren(...pairs.flatMap(([name, value]) => [item("dt", name), item("dd", value)]));
}

function fillCard(point) {
  const sweep = data.sweeps[point.sweep];
  byId("card-title").textContent = data.sweeps.length > 1 ? `${point.title} of ${sweep.name}` : point.title;
  byId("card-subtitle").textContent = point.subtitle;
  fillList(byId("card-figures"), point.figures);
  fillList(byId("card-settings"), point.settings);
  byId("card-repeat").textContent = `To repeat seed ${point.seed}`;
  byId("card-copy").textContent = "Copy";
  const words = [sweep.first, "critsweep train --out", point.out, point.own, sweep.common];
  byId("card-command").textContent = words.filter(Boolean).join(" ");
}

function connectFront(svg) {
  const ring = document.createElementNS(svg.namespaceURI, "circle");
  const look = { class: "ring", r: 6.5, fill: "none", stroke: "#d55e00", "stroke-width": 1.3, "pointer-events": "none" };
  for (const [name, value] of Object.entries(look)) ring.setAttribute(name, value);
  svg.append(ring);
  const marks = [...svg.querySelectorAll("a")].map((link) => {
    const box = link.getBBox();
    return { link, name: nameOf(link), x: box.x + box.width / 2, y: box.y + box.height / 2 };
  });
  const rowLinks = [...document.querySelectorAll("td a")];

  let chosen;
  function choose(name) {
    if (name === chosen) return;
    chosen = name;
    const mark = marks.find((each) => each.name === name);
    ring.setAttribute("cx", mark.x);
    ring.setAttribute("cy", mark.y);
    for (const link of rowLinks) link.closest("tr").classList.toggle("chosen", nameOf(link) === name);
    fillCard(data.points[name]);
  }

  function chooseNearest(event) {
    const toScreen = svg.getScreenCTM();
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(toScreen.inverse());
    const distance = (mark) => Math.hypot(mark.x - at.x, mark.y - at.y) * toScreen.a;
    const nearest = marks.reduce((best, mark) => (distance(mark) < distance(best) ? mark : best));
    if (distance(nearest) < REACH) choose(nearest.name);
  }

  // A click holds the choice, so that the pointer can cross other points on its way to the card.
  let held = false;
  svg.addEventListener("pointerenter", () => (held = false));
  svg.addEventListener("pointermove", (event) => held || chooseNearest(event));
  svg.addEventListener("click", (event) => {
    event.preventDefault();
    chooseNearest(event);
    held = true;
  });
  for (const { link, name } of marks) link.addEventListener("focus", () => choose(name));
  for (const link of rowLinks) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      choose(nameOf(link));
      byId("card").scrollIntoView({ block: "nearest" });
    });
  }
  byId("card-copy").addEventListener("click", async (event) => {
    getSelection().selectAllChildren(byId("card-command"));
    await navigator.clipboard?.writeText(byId("card-command").textContent); // Absent over plain HTTP.
    event.target.textContent = navigator.clipboard ? "Copied" : "Selected";
  });
  choose(data.first);
}

for (const button of document.querySelectorAll("[data-save]")) {
  button.addEventListener("click", () => save(button.closest("figure"), button.dataset.save));
}
const front = document.querySelector("#the-front > svg");
if (front) connectFront(front);
else if (data.first) fillCard(data.points[data.first]);
