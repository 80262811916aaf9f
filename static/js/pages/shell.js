// What every page needs.
import "../htmx.js";
import "../surfaces.js";
import "../copy.js";
import "../share.js";
