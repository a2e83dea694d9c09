// Starts a page that `-emit=html` wrote.

import { connect, showPage } from "./controls.js";
import { byId, firstVisible, page, reveal } from "./panes.js";
import { fixedSource, showSource } from "./source.js";

connect(fixedSource);
showPage(JSON.parse(byId("data").textContent));
showSource();
reveal(firstVisible(".mistake"));
byId(page.mistakes.length > 0 ? "messages" : "listing").focus();
