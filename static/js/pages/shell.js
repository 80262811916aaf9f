// What every page needs.
import "../htmx.js";
import "../surfaces.js";
import "../focus.js";
import "../shortcuts.js";
import "../copy.js";
import "../share.js";
