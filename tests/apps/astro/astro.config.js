export default { cacheDir: ".astro", vite: { cacheDir: ".vite" } };
