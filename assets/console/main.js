import { Detail } from "./detail.js";
import { byId } from "./dom.js";
import { follow, saveToken, takeTokenFromLink } from "./feed.js";
import { showOverview } from "./overview.js";
import { Refusals } from "./refusals.js";
import { System } from "./system.js";
import { Traffic } from "./traffic.js";

const main = document.querySelector("main");
const system = new System();
const refusals = new Refusals();
const traffic = new Traffic((row) => detail.show(row));
const detail = new Detail(() => traffic.select(undefined));

function showState(tone, label, banner = "") {
  byId("state").className = `badge ${tone}`;
  if (byId("state").textContent !== label) byId("state").textContent = label;
  if (byId("banner").textContent !== banner) byId("banner").textContent = banner;
  byId("banner").hidden = !banner;
}

function setLocked(locked) {
  byId("login").hidden = !locked;
  main.hidden = locked;
}

byId("login").addEventListener("submit", (event) => {
  event.preventDefault();
  saveToken(byId("token").value.trim());
  byId("token").value = "";
});
addEventListener("hashchange", takeTokenFromLink);
takeTokenFromLink();

await follow({
  update(feed) {
    const { status, obstacles } = feed;
    setLocked(false);
    if (obstacles.length === 0) showState("allowed", "Ready");
    else showState("denied", "Not ready", `Traffic is being refused: ${obstacles.join("; ")}.`);
    byId("identity").textContent = `${status.version} · sandbox ${status.sandboxId}`;
    showOverview(feed);
    system.show(status);
    traffic.update(feed);
    refusals.update(feed);
  },
  locked() {
    setLocked(true);
    showState("", "Locked");
  },
  lost() {
    showState("failed", "Disconnected", "Sallyport does not answer, so this page is out of date. It keeps trying.");
  },
});
