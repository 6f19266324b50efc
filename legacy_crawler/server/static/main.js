/** The entry point: the page layout, and the screen for each route. */

import { signOut, storeTokenFromUrl } from "./api.js";
import { useRoute, useWindowEvent } from "./hooks.js";
import { RunsScreen } from "./runs/list.js";
import { RunScreen } from "./runs/run.js";
import { unsavedDrafts } from "./tasks/draft.js";
import { TaskScreen } from "./tasks/editor.js";
import { TasksScreen } from "./tasks/list.js";
import { html, render } from "./vendor/preact.js";

function Console() {
  const [section, id, tab] = useRoute();
  const isRunsSection = section === "runs";
  const Screen = isRunsSection ? (id ? RunScreen : RunsScreen) : id ? TaskScreen : TasksScreen;
  useWindowEvent("beforeunload", (event) => unsavedDrafts.size && event.preventDefault());
  return html`
    <header class="top-bar">
      <a class="brand" href="#/tasks"><img src="/static/logo.svg" alt="" />legacy-crawler</a>
      <nav aria-label="Sections">
        <a href="#/tasks" aria-current=${isRunsSection ? null : "page"}>Tasks</a>
        <a href="#/runs" aria-current=${isRunsSection ? "page" : null}>Runs</a>
      </nav>
      <button class="ghost" onClick=${signOut}>Sign out</button>
    </header>
    <main><${Screen} key=${id} id=${id} tab=${tab} /></main>
  `;
}

storeTokenFromUrl();
render(html`<${Console} />`, document.body);
