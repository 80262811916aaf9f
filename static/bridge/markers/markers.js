export function project(/** @type {unknown} */ _anchors) {}
export function reveal(/** @type {unknown} */ _id) {}
