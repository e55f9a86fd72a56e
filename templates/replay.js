// Shows each sprite at the steps that it lists. Whatever comes or goes at a step is its move.
"use strict";

const PAUSE_MS = 450;
const SLIDE_MS = 200;
const slides = !matchMedia("(prefers-reduced-motion: reduce)").matches;

function makeReplay(root) {
  const slider = root.querySelector("input");
  const counter = root.querySelector("output");
  const playButton = root.querySelector("[data-action=play]");
  const list = root.querySelector(".moves");
  const moves = [...list.children];
  const changesAt = Array.from({ length: moves.length + 1 }, () => []);
  for (const sprite of root.querySelectorAll("[data-steps]")) {
    for (const step of sprite.dataset.steps.split(" ")) changesAt[step].push(sprite);
  }
  const isAbsent = (sprite) => sprite.classList.contains("absent");
  let step = 0;
  let timer = null;

  function mark(on) {
    if (step === 0) return;
    for (const sprite of changesAt[step]) sprite.classList.toggle("moved", on);
    moves[step - 1].classList.toggle("current", on);
  }

  // A piece slides only where it is plain which piece went where.
  function slide(sprites) {
    const kinds = new Map();
    for (const sprite of sprites.filter((it) => it.matches(".piece"))) {
      kinds.set(sprite.dataset.kind, [...(kinds.get(sprite.dataset.kind) ?? []), sprite]);
    }
    const place = (sprite) => {
      const { e: x, f: y } = sprite.transform.baseVal[0].matrix;
      return { transform: `translate(${x}px, ${y}px)` };
    };
    for (const pair of kinds.values()) {
      const [from, to] = [pair.find(isAbsent), pair.find((it) => !isAbsent(it))];
      if (pair.length === 2 && from && to) {
        to.animate([place(from), place(to)], { duration: SLIDE_MS, easing: "ease-out" });
      }
    }
  }

  function show(wanted) {
    const target = Math.max(0, Math.min(moves.length, wanted));
    const [low, high] = [Math.min(step, target), Math.max(step, target)];
    mark(false);
    for (let crossed = low + 1; crossed <= high; crossed++) {
      for (const sprite of changesAt[crossed]) sprite.classList.toggle("absent");
    }
    step = target;
    mark(true);
    if (slides && high - low === 1) slide(changesAt[high]);
    slider.value = step;
    counter.textContent = `${step} / ${moves.length}`;
    list.scrollTop = (moves[step - 1]?.offsetTop ?? 0) - list.clientHeight / 2;
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    playButton.textContent = "Play";
  }

  function play() {
    if (timer !== null) return pause();
    if (step === moves.length) show(0);
    playButton.textContent = "Pause";
    timer = setInterval(() => {
      show(step + 1);
      if (step === moves.length) pause();
    }, PAUSE_MS);
  }

  function jump(target) {
    pause();
    show(target);
  }

  const actions = {
    play,
    first: () => jump(0),
    back: () => jump(step - 1),
    next: () => jump(step + 1),
    last: () => jump(moves.length),
  };
  for (const button of root.querySelectorAll("[data-action]")) {
    button.addEventListener("click", actions[button.dataset.action]);
  }
  moves.forEach((move, index) => move.addEventListener("click", () => jump(index + 1)));
  slider.addEventListener("input", () => jump(slider.valueAsNumber));
  return { root, actions };
}

const replays = [...document.querySelectorAll(".replay")].map(makeReplay);

// Keys go to the replay that was last used while it stays in view, or else to the first in view.
let lastUsed;
for (const replay of replays) {
  for (const use of ["pointerdown", "focusin"]) {
    replay.root.addEventListener(use, () => (lastUsed = replay));
  }
}

function isInView(replay) {
  const box = replay?.root.getBoundingClientRect();
  return box && box.bottom > 0 && box.top < innerHeight;
}

const KEYS = { " ": "play", ArrowLeft: "back", ArrowRight: "next", Home: "first", End: "last" };
addEventListener("keydown", (event) => {
  const replay = [lastUsed, ...replays].find(isInView);
  if (replay && KEYS[event.key] && !(event.altKey || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    replay.actions[KEYS[event.key]]();
  }
});
// Some browsers press the focused button when Space comes up.
addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
